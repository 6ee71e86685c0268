//! Runs the program as a user would.

#![allow(dead_code, reason = "each test binary uses its own few of these")]

use std::process::Command;

/// What a run of the program left behind.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// The program, with the words of `line` as its arguments.
pub fn command(line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bezzel"));
    command.args(line.split_whitespace());
    command
}

pub fn finish(command: &mut Command) -> Ran {
    let output = command.output().expect("the program starts");
    let text = |bytes| String::from_utf8(bytes).expect("the output is text");
    Ran { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

pub fn run(line: &str) -> Ran {
    finish(&mut command(line))
}

/// The standard output of a run that must succeed, without its last line break.
#[track_caller]
pub fn stdout(line: &str) -> String {
    let ran = run(line);
    assert_eq!(ran.code, Some(0), "{line}: {}", ran.stderr);
    ran.stdout.trim_end().to_owned()
}

/// Asserts that a command exits 2, prints no result, and says `words`.
#[track_caller]
pub fn assert_refused(line: &str, words: &str) {
    let ran = run(line);
    assert!(ran.code == Some(2) && ran.stdout.is_empty() && ran.stderr.contains(words), "{line}: {ran:?}");
}
