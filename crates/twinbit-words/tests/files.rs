//! Reading files of word vectors, sound and damaged.

use twinbit_core::Matrix;
use twinbit_words::{Error, WordFile, WordVectors, split};

const WORDS: [(&str, [f32; 3]); 4] = [
    ("1990", [0.1, -1.25, 3.0]),
    ("café", [1e-5, 2.0, -0.75]),
    ("Paris", [4.0, 5.5, 6.0]),
    ("sea", [-7.0, 8.0, 0.3]),
];

/// The fields are dropped in order: Windows cannot delete a mapped file.
struct Fixture {
    opened: Result<WordFile, Error>,
    _folder: tempfile::TempDir,
}

impl Fixture {
    fn new(content: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("vectors");
        std::fs::write(&path, content).unwrap();
        Self { opened: WordFile::open(&path), _folder: folder }
    }

    fn file(&self) -> &WordFile {
        self.opened.as_ref().unwrap()
    }

    fn vector(&self, word: &str) -> Vec<f32> {
        let mut target = Matrix::zeros(0, self.file().width());
        assert_eq!(self.file().append(word, &mut target), !target.is_empty());
        target.into_values()
    }
}

fn text(header: &str, ending: &str) -> Vec<u8> {
    let lines = WORDS.map(|(word, [a, b, c])| format!("{word} {a} {b} {c}"));
    format!("{header}{}", lines.join(ending)).into_bytes()
}

fn binary(header: &str, ending: &str) -> Vec<u8> {
    let mut bytes = header.as_bytes().to_vec();
    for (word, vector) in WORDS {
        bytes.extend(format!("{word} ").bytes());
        bytes.extend(vector.into_iter().flat_map(f32::to_le_bytes).chain(ending.bytes()));
    }
    bytes
}

#[test]
fn all_formats_give_equal_vectors() {
    for content in [
        text("", "\n"),
        text("4 3\n", " \n"),
        text("\u{feff}", "\r\n"),
        text("\u{feff}\r\n4 3 \r\n\r\n", "  \r\n \r\n"),
        binary("4 3\n", "\n"),
        binary("4 3\n", ""),
    ] {
        let fixture = Fixture::new(content);
        assert_eq!((fixture.file().len(), fixture.file().width()), (4, 3));
        WORDS.iter().for_each(|(word, vector)| assert_eq!(fixture.vector(word), vector));
    }
}

#[test]
fn the_closest_spelling_and_first_repeat_win() {
    let fixture = Fixture::new("us 1\nUS 2\nus 3\nÉire 4\n. . . 5\nroute 66 6.5\n");
    let expected =
        [("us", 1.0), ("US", 2.0), ("Us", 1.0), ("ÉIRE", 4.0), (". . .", 5.0), ("route 66", 6.5)];
    expected.iter().for_each(|&(word, value)| assert_eq!(fixture.vector(word), [value]));
    assert!(fixture.vector("").is_empty() && fixture.vector("route").is_empty());
}

#[test]
fn words_with_unusable_values_are_unknown() {
    let fixture = Fixture::new("a 1 2\nb NaN 2\nc 1 inf\nd 1 x\n");
    assert!(["b", "c", "d"].iter().all(|word| fixture.vector(word).is_empty()));
}

#[test]
fn refusals_say_what_is_wrong() {
    let cases: [(&[u8], &str); 14] = [
        (b"", "no vectors"),
        (b"\x1f\x8b\x08", "gunzip"),
        (b"PK\x03\x04", "unzip"),
        (b"\xba\x16\x4f\x2f\x0c", ".vec file"),
        (b"just some prose\n", "line 1"),
        (b"a 1 2\n\nb 1\n", "line 3 has 1 values"),
        (b"a 1 2\nb 1 2 3\n", "line 2 has 3 values"),
        (b"2 3\na 1 2\nb 1 2\n", "line 2 has 2 values"),
        (b"a 1 2\nb 1 -", "line 2 ends"),
        (&text("5 3\n", "\n"), "4 of 5 words"),
        (&binary("4 3\n", "\n")[..70], "\"sea\""),
        (&binary("3 3\n", "\n"), "more data follows \"Paris\""),
        (&binary("4000000000 3\n", "\n"), "word 5 of"),
        (&binary(&format!("4 {}\n", usize::MAX), "\n"), "word 1 of"),
    ];
    for (content, expected) in cases {
        let message = Fixture::new(content).opened.err().expect(expected).to_string();
        assert!(message.contains(expected) && !message.contains('\n'), "{message}");
    }
}

#[test]
fn damage_never_panics() {
    let mut rng = fastrand::Rng::with_seed(1);
    for sound in [text("", "\n"), text("4 3\n", "\r\n"), binary("4 3\n", "\n")] {
        for _ in 0..500 {
            let mut content = sound.clone();
            content[rng.usize(..sound.len())] = rng.choice(*b" \n\r\x0b\0\xff-09").unwrap();
            content.truncate(rng.usize(..2 * sound.len()));
            let fixture = Fixture::new(content);
            if fixture.opened.is_ok() {
                let mut values = WORDS.iter().flat_map(|(word, _)| fixture.vector(word));
                assert!(values.all(f32::is_finite));
            }
        }
    }
}

#[test]
fn the_fingerprint_follows_the_content() {
    let fingerprint = |content: &str| Fixture::new(content).file().fingerprint();
    assert_eq!(fingerprint("a 1 2\n"), fingerprint("a 1 2\n"));
    assert_ne!(fingerprint("a 1 2\n"), fingerprint("a 1 3\n"));
}

#[test]
fn splitting_drops_punctuation() {
    assert!(split("Sea,sky - a dog's café!").eq(["Sea", "sky", "a", "dog's", "café"]));
}
