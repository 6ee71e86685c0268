//! A journal of each plan, as this version first wrote it, must go on meaning what it meant.
//!
//! Never rewrite these fixtures. A plan that has to change gets a new version, and a fixture of its own.

mod common;

use std::fs;
use std::path::Path;

#[test]
fn every_plan_still_gives_each_unit_its_subtotal() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/plans");
    let mut seen = 0;
    for fixture in fixtures.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let (text, folder) = (fs::read_to_string(&fixture).unwrap(), tempfile::tempdir().unwrap());
        fs::write(folder.path().join("old.jsonl"), &text).unwrap();
        fs::write(folder.path().join("new.jsonl"), text.split_inclusive('\n').next().unwrap()).unwrap();
        let run = |line: &str| {
            let ran = common::finish(common::command(line).current_dir(&folder));
            assert_eq!(ran.code, Some(0), "{}: {line}: {}", fixture.display(), ran.stderr);
            ran.stdout
        };
        // The kernel counts the header's plan afresh, and a merge fails on any unit that differs.
        assert_eq!(run("resume new.jsonl"), run("resume old.jsonl"));
        run("merge old.jsonl new.jsonl");
        run("audit old.jsonl --sample 10");
        seen += 1;
    }
    assert!(seen >= 15, "only {seen} fixtures were found");
}
