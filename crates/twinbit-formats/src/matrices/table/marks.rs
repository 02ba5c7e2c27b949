//! Whether the points and commas in a table's numbers can be trusted to be decimal marks.

const REMEDY: &str = "save them without thousands marks";

#[derive(Default)]
pub struct Marks {
    has_point: bool,
    has_comma: bool,
    has_small_whole_number: bool,
    /// Some number would look otherwise if thousands were marked.
    is_decimal: bool,
}

impl Marks {
    /// The error is the cause.
    pub fn see(&mut self, number: &str) -> Result<(), String> {
        self.has_point |= number.contains('.');
        self.has_comma |= number.contains(',');
        if self.has_point && self.has_comma {
            return Err(format!("numbers have both points and commas; {REMEDY}"));
        }
        if !self.is_decimal {
            let digits = number.trim_start_matches(['-', '−', '+']);
            let (whole, rest) = digits.split_once(['.', ',']).unzip();
            self.has_small_whole_number |= whole.is_none();
            self.is_decimal = whole.unwrap_or(digits).len() > 3
                || whole.is_some_and(|whole| whole.is_empty() || whole.starts_with('0'))
                || rest.is_some_and(|rest| rest.len() != 3);
        }
        Ok(())
    }

    /// Refuses `1,629` beside `407`. Points mark thousands only where semicolons separate cells.
    pub fn check(&self, separator: Option<u8>) -> Result<(), String> {
        let may_mark_thousands = self.has_comma || self.has_point && separator == Some(b';');
        if may_mark_thousands && self.has_small_whole_number && !self.is_decimal {
            return Err(format!("its numbers may have decimals or marked thousands; {REMEDY}"));
        }
        Ok(())
    }
}
