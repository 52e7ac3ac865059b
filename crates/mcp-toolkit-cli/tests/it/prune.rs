use std::io::Write;

use crate::support::{Ended, Run, Site, utf16};

fn prune(arguments: &str, input: impl AsRef<[u8]>) -> Ended {
    Site::new()
        .command(&format!("prune {arguments}"))
        .feed(input.as_ref())
}

#[test]
fn a_file_and_stdin_give_the_same_compact_document() {
    let json = r#"{ "next": "c", "items": [ { "t": "é", "n": 12345678901234567890123, "p": 1.50, "x": 0 } ] }"#;
    let site = Site::new();
    site.write("page.json", json);
    for ended in [
        site.run("prune --fields n,t,p page.json"),
        prune("--fields n,t,p", json),
        prune("--fields n --fields t,p -", json),
    ] {
        let ended = ended.exits(0);
        assert_eq!(
            ended.stdout,
            "{\"next\":\"c\",\"items\":[{\"t\":\"é\",\"n\":12345678901234567890123,\"p\":1.50}]}\n"
        );
        assert_eq!(ended.stderr, "");
    }
}

#[test]
fn the_shape_says_where_names_apply() {
    let page = r#"{"n":1,"items":[{"n":2,"x":0}]}"#;
    assert_eq!(
        prune("--fields n --shape record", page).stdout,
        "{\"n\":1}\n"
    );
    assert_eq!(
        prune("--fields n --shape collection", page).stdout,
        "{\"n\":1,\"items\":[{\"n\":2}]}\n"
    );
}

#[test]
fn json_lines_give_the_same_however_they_were_saved() {
    let lines = "{\"a\":\"é\",\"b\":1}\n\n{\"a\":2}\n";
    let windows = lines.replace('\n', "\r\n");
    for input in [
        lines.into(),
        lines.trim_end().into(),
        format!("\u{feff}{lines}").into(),
        utf16(&windows),
        windows.into_bytes(),
    ] {
        assert_eq!(
            prune("--fields a", input).exits(0).stdout,
            "{\"a\":\"é\"}\n{\"a\":2}\n"
        );
    }
}

#[test]
fn bad_input_is_placed_and_nothing_is_written() {
    prune("--fields a", "{\"a\":1}\n{\"a\":,}\n")
        .refuses("stdin: invalid JSON at line 2, column 6");
    prune("--fields a", b"{\"a\":\"caf\xe9\"}").refuses("line 1, column 10");
    prune("--fields a", "").refuses("no document");
    prune("--fields a", "[".repeat(100_000)).refuses("limit of 1024");
    prune("--fields a gone.json", "").refuses("gone.json: cannot be read");
}

#[test]
fn a_bad_selection_is_bad_input() {
    prune(&format!("--fields {}a", "a.".repeat(64)), "{}").refuses("limit of 64 steps");
}

#[test]
fn a_name_that_matches_nothing_is_a_warning() {
    let ended = prune("--fields id,titel", r#"{"id":1,"title":"x"}"#).exits(0);
    assert_eq!(ended.stdout, "{\"id\":1}\n");
    ended.says("warning: no match for field(s): titel. Fields present: id, title");
}

#[test]
fn a_reader_that_leaves_early_is_no_failure() {
    let site = Site::new();
    let mut child = site.command("prune --fields a").spawn().unwrap();
    drop(child.stdout.take());
    child
        .stdin
        .take()
        .unwrap()
        .write_all(br#"{"a":1}"#)
        .unwrap();
    assert_eq!(
        Ended::from(child.wait_with_output().unwrap())
            .exits(0)
            .stderr,
        ""
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_a_failure() {
    let full = std::fs::File::options()
        .write(true)
        .open("/dev/full")
        .unwrap();
    Site::new()
        .command("prune --fields a")
        .stdout(full)
        .feed(br#"{"a":1}"#)
        .refuses("cannot write to stdout");
}
