//! A page leads with its answer, keeps text as text and needs nothing else.

use gridloom_chart::{Page, Provenance, Table};

use crate::gallery;

#[test]
fn text_stays_text_and_nothing_is_fetched() {
    let html = gallery::page().render();
    assert!(html.contains("&lt;script&gt;alert(&quot;x&quot;)&lt;/script&gt; &amp; &#39;co&#39;"));
    for forbidden in ["<script", "src=", "href=", "url(", "@import", "\u{1}"] {
        assert!(!html.contains(forbidden), "{forbidden}");
    }
}

#[test]
fn the_answer_comes_first_whenever_it_is_added() {
    let html = Page::new("T")
        .with_text("third")
        .with_key_figure("second", "1")
        .with_answer("foremost")
        .render();
    let places = ["foremost", "second", "third"].map(|word| html.find(word).unwrap());
    assert!(places.is_sorted());
}

#[test]
fn two_inputs_are_one_only_if_their_details_say_so() {
    for (detail, count) in [("", 2), ("SHA-256 0", 1)] {
        let inputs = Provenance::new()
            .with_input("old/a.swf", detail)
            .with_input("a.swf", detail);
        let html = Page::new("T").with_provenance(inputs).render();
        let (_, listed) = html.split_once("What was run").unwrap();
        assert_eq!(listed.matches("a.swf").count(), count);
    }
}

#[test]
fn a_long_table_is_cut_and_says_so() {
    let table = Table::new(["Job", "Wait", "User"])
        .with_rows((0..2000).map(|i| [i.to_string(), "5 s".into(), "ann".into()]));
    let html = Page::new("T").with_table(table).render();
    assert_eq!(
        html.matches("<td class=\"n\">5 s</td><td>ann</td>").count(),
        500
    );
    assert!(html.contains("Only the first 500 of 2,000 rows are shown."));
}
