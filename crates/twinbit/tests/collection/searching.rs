use twinbit::{Error, Filter, Query, SearchOptions, Silent, UpdateOptions, View};

use crate::fixture::{Folder, names, sorted_names};

fn shop() -> Folder {
    let folder = Folder::new();
    let mut table = String::from("image,text,label\n,9 alone,red\n");
    for (number, (name, label)) in
        [("a/0", "red"), ("a/1", "blue"), ("a_%/2", "red"), ("ab/3", "")].iter().enumerate()
    {
        folder.image(format!("{name}.ppm"), number);
        table += &format!("{name}.ppm,{number} text,{label}\n");
    }
    folder.write("pairs.csv", table);
    folder.update_with(folder.pairs("pairs.csv")).unwrap();
    folder
}

#[test]
fn all_four_directions_work() {
    let folder = shop();
    let image = folder.path("a/1.ppm");
    for query in [Query::Text("1"), Query::Image(&image)] {
        for (find, best) in [(View::Image, "a/1.ppm"), (View::Text, "1 text")] {
            let options = SearchOptions { find, k: 2, ..SearchOptions::default() };
            let found = folder.collection().search(query, &options, &Silent).unwrap();
            assert_eq!((found.hits.len(), names(&found)[0].as_str()), (2, best));
            assert!((found.hits[0].score - 1.0).abs() < 1e-4);
        }
    }
}

#[test]
fn filters_follow_images_that_move_and_go() {
    let folder = Folder::new();
    folder.image("a/b/1.ppm", 1);
    folder.image("c/2.ppm", 2);
    let options = UpdateOptions { labels_from_folders: Some(true), ..Default::default() };
    folder.update_with(options).unwrap();
    let under = |path: &str| {
        let filter = Filter { under: Some(path.into()), ..Default::default() };
        folder.search(1, SearchOptions { filter, ..Default::default() }).map(|found| names(&found))
    };
    assert_eq!(under("a").unwrap(), ["a/b/1.ppm"]);
    folder.rename("a/b/1.ppm", "c/1.ppm");
    folder.remove("c/2.ppm");
    folder.update();
    assert!(under("a").is_err());
    assert_eq!(under("c").unwrap(), ["c/1.ppm"]);
    assert_eq!(folder.collection().info().unwrap().labels, [("c".into(), 1)]);
}

#[test]
fn filters_combine() {
    let folder = shop();
    let find = |find, labels: &[&str], under: Option<&str>, exclude: &[&str]| {
        let owned = |values: &[&str]| values.iter().map(|&value| value.into()).collect();
        let filter = Filter {
            labels: owned(labels),
            under: under.map(Into::into),
            exclude: owned(exclude),
            ..Filter::default()
        };
        folder
            .search(0, SearchOptions { find, filter, k: 99, ..SearchOptions::default() })
            .map(|found| sorted_names(&found))
    };
    assert_eq!(find(View::Image, &["RED"], None, &[]).unwrap(), ["a/0.ppm", "a_%/2.ppm"]);
    assert_eq!(find(View::Image, &[], Some("./a/"), &[]).unwrap(), ["a/0.ppm", "a/1.ppm"]);
    assert_eq!(find(View::Image, &[], Some("a_%"), &[]).unwrap(), ["a_%/2.ppm"]);
    assert_eq!(find(View::Image, &["red", "blue"], Some("a"), &["0.*"]).unwrap(), ["a/1.ppm"]);
    assert_eq!(find(View::Text, &["red"], None, &[]).unwrap(), ["0 text", "2 text", "9 alone"]);
    assert_eq!(find(View::Text, &[], Some("ab"), &[]).unwrap(), ["3 text"]);
    assert_eq!(find(View::Text, &[], None, &["a"]).unwrap(), ["2 text", "3 text", "9 alone"]);
    assert!(
        find(View::Image, &["green"], None, &[]).unwrap_err().to_string().contains("blue, red")
    );
    assert!(matches!(find(View::Image, &[], Some("b"), &[]), Err(Error::NothingUnder(_))));
}

#[test]
fn ties_keep_their_order_at_any_k() {
    let folder = Folder::new();
    (0..9).for_each(|copy| folder.image(format!("{copy}.ppm"), 0));
    folder.update();
    let top = |k| names(&folder.search(0, SearchOptions { k, ..Default::default() }).unwrap());
    assert_eq!(top(3), ["0.ppm", "1.ppm", "2.ppm"]);
    assert_eq!(top(20)[..3], top(3));
}

#[test]
fn searches_that_cannot_work_say_why() {
    let folder = Folder::new();
    let search = |query, find| {
        folder.collection().search(query, &SearchOptions { find, ..Default::default() }, &Silent)
    };
    assert!(matches!(search(Query::Text("0"), View::Image), Err(Error::NoCollection(_))));
    folder.update();
    assert!(search(Query::Text("0"), View::Image).unwrap().hits.is_empty());
    assert!(matches!(search(Query::Text(" "), View::Image), Err(Error::EmptyQuery)));
    assert!(matches!(search(Query::Text("0"), View::Text), Err(Error::NoTexts)));
    folder.images(0..1);
    folder.update();
    folder.write("../broken.jpg", "x");
    let broken = folder.path("../broken.jpg");
    assert!(matches!(search(Query::Image(&broken), View::Image), Err(Error::QueryImage { .. })));
}
