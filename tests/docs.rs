//! Runs the examples in the README and the docs.
//!
//! In a `console` block, a line that starts with `$ ` is a command, and the lines after it are its
//! standard output. `...` stands for any lines and `[..]` for any text within one, and a last line
//! such as `? 75` gives an exit code other than 0. The commands of one page share an empty folder.

#![cfg(unix)]

mod common;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

struct Example<'a> {
    command: &'a str,
    output: Vec<&'a str>,
    code: i32,
}

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folders =
        ["", "docs", "cluster", "results"].into_iter().filter_map(|name| root.join(name).read_dir().ok());
    let files = folders.flatten().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

fn examples(page: &str) -> Vec<Example<'_>> {
    let mut examples = Vec::new();
    for block in page.split("```console\n").skip(1) {
        for line in block.lines().take_while(|&line| line != "```") {
            if let Some(command) = line.strip_prefix("$ ") {
                examples.push(Example { command, output: Vec::new(), code: 0 });
                continue;
            }
            let example = examples.last_mut().expect("a console block starts with a command");
            match line.strip_prefix("? ") {
                Some(code) => example.code = code.parse().unwrap(),
                None => example.output.push(line),
            }
        }
    }
    examples
}

fn line_matches(pattern: &str, line: &str) -> bool {
    let Some((head, tail)) = pattern.split_once("[..]") else { return pattern.trim_end() == line.trim_end() };
    let Some(rest) = line.strip_prefix(head) else { return false };
    (0..=rest.len()).any(|skip| rest.get(skip..).is_some_and(|rest| line_matches(tail, rest)))
}

fn matches(patterns: &[&str], lines: &[&str]) -> bool {
    match (patterns, lines) {
        (["...", patterns @ ..], _) => (0..=lines.len()).any(|skip| matches(patterns, &lines[skip..])),
        ([pattern, patterns @ ..], [line, lines @ ..]) => {
            line_matches(pattern, line) && matches(patterns, lines)
        }
        _ => patterns.is_empty() && lines.is_empty(),
    }
}

#[test]
fn wildcards_match_only_what_they_should() {
    assert!(matches(&["a[..]d", "...", "z"], &["abcd", "x", "y", "z"]));
    assert!(
        !matches(&["a[..]d"], &["abc"]) && !matches(&["a"], &["a", "b"]) && !matches(&["...", "z"], &["y"])
    );
}

#[test]
fn every_example_prints_what_its_page_shows() {
    let programs = Path::new(env!("CARGO_BIN_EXE_bezzel")).parent().unwrap();
    let search_path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let (mut ran, mut faults) = (0, Vec::new());
    for page in pages() {
        let (text, folder) = (fs::read_to_string(&page).unwrap(), tempfile::tempdir().unwrap());
        for Example { command, output, code } in examples(&text) {
            let mut shell = Command::new("sh");
            shell
                .args(["-c", command])
                .current_dir(&folder)
                .env("PATH", &search_path)
                .env("LC_ALL", "C.UTF-8");
            let found = common::finish(&mut shell);
            if found.code != Some(code) || !matches(&output, &found.stdout.lines().collect::<Vec<_>>()) {
                faults.push(format!(
                    "{}: $ {command}\n{}{}? {:?}",
                    page.display(),
                    found.stdout,
                    found.stderr,
                    found.code
                ));
            }
            ran += 1;
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    assert!(ran > 20, "only {ran} examples were found");
}

#[test]
fn every_link_leads_to_a_file() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(page.parent().unwrap().join(target).exists(), "{} links to {target}", page.display());
        }
    }
}
