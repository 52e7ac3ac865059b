use mcp_fields::Selection;

fn fields(list: &str) -> Selection {
    list.parse().unwrap()
}

#[test]
fn a_member_is_wanted_if_it_lies_on_or_below_a_selected_path() {
    let fields = fields("id,user.login,events.*.name");
    for path in [
        "id",
        "id.high",
        "user",
        "user.login",
        "events.7",
        "events.7.name",
        "links.id",
    ] {
        assert!(fields.wants(path), "{path}");
    }
    for path in ["i", "login", "user.id", "events.7.date", "links.next"] {
        assert!(!fields.wants(path), "{path}");
    }
}

#[test]
fn everything_is_wanted_without_a_selection() {
    assert!(Selection::all().wants("a.b") && Selection::all().wants_in_rows("items", "a"));
}

#[test]
fn a_rows_member_is_wanted_with_or_without_the_lists_name() {
    for list in ["body", "items.body.text", "items", "*.body"] {
        assert!(fields(list).wants_in_rows("items", "body"), "{list}");
    }
    assert!(!fields("total,items.id,others.body").wants_in_rows("items", "body"));
}
