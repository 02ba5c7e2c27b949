//! Pairs tables as people save them.

use twinbit_formats::pairs::{self, Pair};

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<Pair>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), bytes).unwrap();
    pairs::read(file.path()).map_err(|error| error.reason)
}

fn pair(image: Option<&str>, texts: &[&str], labels: &[&str]) -> Pair {
    let owned = |cells: &[&str]| cells.iter().map(|&cell| cell.to_owned()).collect();
    Pair { image: image.map(str::to_owned), texts: owned(texts), labels: owned(labels) }
}

const CLEAN: &str =
    "image,text,label\na.jpg,\"un café, très léger\",food|drink\nb.jpg,,\n,alone,\n";

#[test]
fn the_usual_variants_read_as_the_clean_file() {
    let expected = [
        pair(Some("a.jpg"), &["un café, très léger"], &["food", "drink"]),
        pair(Some("b.jpg"), &[], &[]),
        pair(None, &["alone"], &[]),
    ];
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = CLEAN.chars().map(|c| c as u8).collect();
    let texts = [
        CLEAN.to_owned(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace("image,text,label", "image_id,caption_en,Label name"),
        CLEAN.replace('\n', ",,\n\n,,\n"),
        format!("Photos\nexported on Monday, by hand\n\n{CLEAN}"),
        format!("{CLEAN}image,text,label\n"),
        "File Name;Captions;CLASS\na.jpg;un café, très léger;Food, Drink\nb.jpg\n;alone".into(),
        "id\tlabels\tcaption\tpath\n1\t['food', 'drink']\tun café, très léger\ta.jpg\n2\t\t\tb.jpg\n3\t\talone"
            .into(),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16, latin1]) {
        assert_eq!(read(&bytes).unwrap(), expected, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn several_caption_columns_are_all_read() {
    let pairs = read("image,caption_1,caption_2\na.jpg,one,two").unwrap();
    assert_eq!(pairs, [pair(Some("a.jpg"), &["one", "two"], &[])]);
}

#[test]
fn quotes_in_a_tab_separated_file_may_be_text() {
    let pairs = read("image\ttext\na.jpg\t\"Stop\" sign\nb.jpg\t\"open\nc.jpg\tshut\n").unwrap();
    let texts: Vec<_> = pairs.iter().map(|pair| pair.texts[0].as_str()).collect();
    assert_eq!(texts, ["\"Stop\" sign", "\"open", "shut"]);
    let quoted = read("image\ttext\na.jpg\t\"say \"\"hi\"\"\nagain\"\n").unwrap();
    assert_eq!(quoted[0].texts, ["say \"hi\"\nagain"]);
}

#[test]
fn ambiguous_tables_name_the_cause() {
    let cases = [
        ("a.jpg,photo\nb.jpg,drawing\n", "no header row"),
        ("", "no header row"),
        ("image, text, label\na.jpg, \"x, y\"", "space before"),
        ("Title\r\n\r\nimage,text\r\n\r\na.jpg,a dog, running\r\n", "line 5 has 3 cells"),
        ("image,text\na.jpg,\"a dog\nb.jpg,a cat\n", "line 2: a cell starts with a quote"),
        ("PK\x03\x04\0\0", "not text"),
    ];
    for (table, cause) in cases {
        let reason = read(table).unwrap_err();
        assert!(reason.contains(cause), "{reason}");
    }
}
