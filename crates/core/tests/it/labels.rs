use gridloom_core::{Interner, Label};
use proptest::prelude::*;

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_label_prints_as_it_was_written(text in "[0-9]{0,22}|[+0-9a-z_é]{0,6}") {
        let label = Label::from(text.as_str());
        prop_assert_eq!(&label.to_string(), &text);
        prop_assert_eq!(Interner::new().label(&text), label);
    }
}

#[test]
fn numbers_sort_by_value_and_before_text() {
    let mut labels = ["b", "10", "9", "09"].map(Label::from);
    labels.sort();
    assert_eq!(
        labels.map(|label| label.to_string()),
        ["9", "10", "09", "b"]
    );
}
