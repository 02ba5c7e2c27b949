use twinbit_formats::matrices::open_rows;

use crate::fixtures::Folder;
use crate::{assert_refused, rows_of};

const VALUES: [f32; 6] = [1.5, 2.0, -3.0, 4.0, 5.0, 0.25];

#[test]
fn untidy_tables_give_the_clean_result() {
    let folder = Folder::new();
    for text in [
        "1.5,2,-3\n4,5,0.25",
        "\u{feff}a;b;c\r\n1,5;2;-3\r\n;;\r\n\r\n4;5;0,25\r\n",
        "Features, run 2\n\na\tb\tc\n1.5\t2\t-3\na\tb\tc\n4\t5\t.25",
        "# made by savetxt\n1.5e+00  2.0e+00 -3\n 4 5 2.5e-01\n",
        ",0,1,2\n0,1.5,2,-3\n1,4,5,0.25",
        "id,a,b,c\nx.jpg,1.5,2,-3\ny.jpg,4,5,0.25",
        "file,a,b,c,label,note\nx.jpg,1.5,2,−3,1,checked\ny.jpg,4,5,0.25,2",
        "image_id,a,b,c\n100,1.5,2,-3\n101,4,5,0.25",
        ",Unnamed: 0,a,b,userId,c,class_id\n0,0,1.5,2,7,-3,1\n1,1,4,5,7,0.25,2",
        "0,1,2,label\n1.5,2,-3,1\n4,5,0.25,0",
        ",0,1,2,species\n0,1.5,2,-3,cat\n1,4,5,0.25,dog",
        "class_0,class_1,class_2\n1.5,2,-3\n4,5,0.25",
        "#1,2,3\n#Run 2\n1.5,2,-3\n4,5,0.25",
        "0,1,2\n1.5,2,-3\n4,5,0.25",
        "\"1,5\",2,-3\n4,5,\"0,25\"",
    ] {
        assert_eq!(rows_of(&folder.put("a.csv", text), 3), VALUES, "{text}");
    }
    let units = "\u{feff}1.5\t2\t-3\n4\t5\t0.25".encode_utf16();
    let utf16: Vec<u8> = units.flat_map(u16::to_le_bytes).collect();
    assert_eq!(rows_of(&folder.put("a.tsv", utf16), 3), VALUES);
}

#[test]
fn unclear_tables_are_refused_with_line_and_cause() {
    let folder = Folder::new();
    for (text, cause) in [
        ("1,2,3\n\n4,5\n6,7,8", "line 3: it has 2 cells, not 3"),
        ("1,2x,3\n4,5,6", "line 1: column 2 holds `2x`"),
        ("a,b,c\n#DIV/0!,2,3\n4,5,6", "line 2: column 1 holds `#DIV/0!`"),
        ("1,2,3\n#N/A,#N/A,#N/A", "line 2: column 1 holds `#N/A`"),
        ("1x 2 3\n4 5 6", "line 1: column 1 holds `1x`"),
        (",2,3\n4,5,6", "line 1: column 1 is empty"),
        ("1,2,3\n4,,6", "line 2: column 2 is empty"),
        ("1.5;2;3\n1,000;5;6", "line 2: numbers have both points and commas"),
        ("a;b;c\n1.629;407;1\n98;2.098;1", "marked thousands"),
        ("id,label\n1,2", "no features"),
        ("0,1,2x\n4,5,6", "line 1: column 3 holds `2x`"),
        ("a,b,c\n1,2,3\n4,nan,6", "row 2 holds NaN"),
        ("a,b,c", "line 1: `a` is not a number"),
        ("\n\n", "empty"),
    ] {
        assert_refused(open_rows(&folder.put("a.csv", text), "image", 3), cause);
    }
}
