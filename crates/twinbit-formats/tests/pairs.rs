//! Pairs tables as people save them.

use twinbit_formats::pairs::{self, Pair};
use twinbit_testkit::fixtures;

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<Pair>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), bytes).unwrap();
    pairs::read(file.path()).map(|table| table.pairs).map_err(|error| error.reason)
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
fn a_label_is_the_same_however_its_accents_are_coded() {
    assert_eq!(read("text,label\nx,CAFE\u{301}").unwrap()[0].labels, ["café"]);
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
        ("a.jpg,a dog in snow\nb.jpg,a cat, asleep\nc.jpg,a bird on a wire", "line 2 has 3 cells"),
        ("PK\x03\x04\0\0", "damaged"),
        ("image\0", "not text"),
        ("image,label\na.jpg,[0 0 0 ... 0 0 1]", "cut short"),
        (r#"{"image": ["a.jpg", "b.jpg"], "text": ["one"]}"#, "record 1: it lists several images"),
        ("{\"image\": \"a.jpg\"}\n{\"image\": }", "line 2"),
        (r#"{"left": 1, "right": 2}"#, "no key has a known name"),
        (r#"{"text": {"en": "a dog"}}"#, "record 1: `text` holds an object"),
        (r#"{"images": [{"id": 1}], "annotations": []}"#, "missing field `file_name`"),
        (r#"{"images": [], "annotations": [{"image_id": 4}]}"#, "the image 4"),
    ];
    for (table, cause) in cases {
        let reason = read(table).unwrap_err();
        assert!(reason.contains(cause), "{reason}");
    }
}

#[test]
fn every_format_gives_the_same_pairs() {
    let expected = [
        pair(Some("a.jpg"), &["un café, \"très\" léger", "a cup\non a table"], &["food", "drink"]),
        pair(Some("b.jpg"), &[], &["3"]),
    ];
    let folders = ["pairs-delimited", "pairs-json", "pairs-parquet", "pairs-xlsx"];
    for path in folders.into_iter().flat_map(fixtures::inputs) {
        // The copy has no extension, so its content must tell.
        assert_eq!(read(std::fs::read(&path).unwrap()), Ok(expected.to_vec()), "{path:?}");
    }
}

#[test]
fn file_names_beside_sentences_or_class_numbers_need_no_header() {
    let captioned = [pair(Some("a.jpg"), &["A dog runs, fast"], &[])];
    for table in
        ["a.jpg#0\tA dog runs, fast", "a.jpg|A dog runs, fast", "\"A dog runs, fast\",a.jpg"]
    {
        assert_eq!(read(table).unwrap(), captioned, "{table}");
    }
    assert_eq!(read("a.jpg,3").unwrap(), [pair(Some("a.jpg"), &[], &["3"])]);
}

#[test]
fn a_label_matrix_gives_the_numbers_of_its_columns() {
    let expected = [pair(Some("a.jpg"), &[], &["2"]), pair(Some("b.jpg"), &[], &["1", "3"])];
    for table in [
        "image,label\na.jpg,2\nb.jpg,1|3",
        "image,labels\na.jpg,\"[0, 1, 0]\"\nb.jpg,\"[1.0, 0.0, 1.0]\"",
        "image,label_1,label_2,label_3\na.jpg,0,1,0\nb.jpg,1,0,1",
        r#"{"image":"a.jpg","label":[false,true,false]} {"image":"b.jpg","label":[1,0,1]}"#,
    ] {
        assert_eq!(read(table).unwrap(), expected, "{table}");
    }
}

#[test]
fn printed_lists_are_read_as_lists() {
    let expected = [pair(Some("a.jpg"), &["it's a dog, é", "a pup"], &["hot dog", "y"])];
    for (captions, labels) in [
        (r#"["it's a dog, é", 'a pup']"#, "['hot dog' 'y']"),
        ("['it\\'s a dog, \\xe9'\n 'a pup' None]", "('hot dog', 'y')"),
        (r#"[np.str_("it's a dog, \u00e9"), np.str_('a pup')]"#, "[hot dog, y]"),
    ] {
        let table =
            format!("image,text,label\na.jpg,\"{}\",\"{labels}\"", captions.replace('"', "\"\""));
        assert_eq!(read(&table).unwrap(), expected, "{table}");
    }
    for caption in ["[laughs]", "('Tis he')", "[1]", "['open]"] {
        assert_eq!(read(format!("text\n{caption}")).unwrap()[0].texts, [caption]);
    }
}

#[test]
fn file_names_are_found_in_any_column_and_layout() {
    let expected = [pair(Some("a.jfif"), &["one"], &[]), pair(Some("b.png"), &["two"], &[])];
    for table in [
        ",text\na.jfif,one\nb.png,two",
        "file_name,prompt\na.jfif,one\nb.png,two",
        r#"{"image": ["a.jfif", "b.png"], "text": ["one", "two"], "version": 2}"#,
        r#"{"image": {"4": "a.jfif", "0": "b.png"}, "text": {"4": "one", "0": "two"}}"#,
        r#"{"text": {"a.jfif": "one", "b.png": "two"}}"#,
        r#"{"description": "A set", "data": [{"file": "a.jfif", "text": "one"}, {"file": "b.png", "text": "two"}]}"#,
        r#"{"file_name": "a.jfif", "caption": "one", "annotations": [{"bbox": [1]}]}
           {"file_name": "b.png", "caption": "two", "annotations": [{"bbox": [1]}]}"#,
    ] {
        assert_eq!(read(table).unwrap(), expected, "{table}");
    }
    assert_eq!(read(",text\n0,one").unwrap(), [pair(None, &["one"], &[])]);
    let karpathy = r#"{"images": [{"filepath": "val", "filename": "a.jpg"}]}"#;
    assert_eq!(read(karpathy).unwrap(), [pair(Some("val/a.jpg"), &[], &[])]);
}

#[test]
fn tables_of_classes_need_no_texts() {
    let labels = |table: &str| -> Vec<String> {
        let pairs = read(table).unwrap();
        assert_eq!(pairs[0].image.as_deref(), Some("a.png"), "{table}");
        pairs.iter().map(|pair| pair.labels.join("|")).collect()
    };
    for header in ["image_id,label", "id,label", ",label", "filename,class_id"] {
        assert_eq!(labels(&format!("{header}\na.png,3\nb.png,-1")), ["3", ""]);
    }
    assert_eq!(labels("filename, Cat, dog\na.png, 1, 1\nb.png, 0, 1"), ["cat|dog", "dog"]);
    assert_eq!(labels("image,label\na.png,[0 1 0]\nb.png,[1. 0. 1.]"), ["2", "1|3"]);
}

#[test]
fn columns_that_may_hold_what_is_missing_are_named() {
    let notes = |table: &str| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(file.path(), table).unwrap();
        pairs::read(file.path()).unwrap().notes.concat()
    };
    for table in ["id,file,breed\n1,a.png,pug", r#"{"file": "a.png", "breed": "pug"}"#] {
        assert!(notes(table).contains("ignored: `breed`; if one holds texts or labels"), "{table}");
    }
    assert_eq!(notes("image,text,label,width\na.png,a dog,pug,3"), "");
}
