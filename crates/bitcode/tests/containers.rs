//! Finding modules in wrappers, joined streams, archives and DirectX containers.

mod common;

use common::{assemble, error_of};
use pointee_bitcode::{ErrorKind, is_binary, units};

fn module(name: &str) -> Vec<u8> {
    assemble(&format!("@{name} = global i8 0"), 22)
}

/// Each module's member name and the name of its global.
fn found(bytes: &[u8]) -> Vec<String> {
    assert!(is_binary(bytes));
    let describe = |unit: &pointee_bitcode::Unit| {
        format!("{}:{}", unit.name, unit.read().unwrap().globals().next().unwrap().1.name())
    };
    units(bytes).unwrap().iter().map(describe).collect()
}

fn words(words: &[usize]) -> Vec<u8> {
    words.iter().flat_map(|&word| (word as u32).to_le_bytes()).collect()
}

fn archive(members: &[(&str, &[u8])]) -> Vec<u8> {
    let member = |&(name, content): &(&str, &[u8])| {
        let header = format!("{:<16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n", format!("{name}/"), 0, 0, 0, 644, content.len());
        [header.as_bytes(), content, &b"\n"[..content.len() % 2]].concat()
    };
    b"!<arch>\n".iter().copied().chain(members.iter().flat_map(member)).collect()
}

fn directx(part: &[u8; 4], stream: &[u8]) -> Vec<u8> {
    let program = [&words(&[0x60, 0])[..], b"DXIL", &words(&[0x100, 16, stream.len()]), stream].concat();
    [&b"DXBC"[..], &[0; 16], &words(&[1, 44 + program.len(), 1, 36]), part, &words(&[program.len()]), &program].concat()
}

#[test]
fn a_wrapper_is_opened() {
    let stream = module("a");
    let wrapped = [words(&[0x0b17c0de, 0, 20, stream.len(), 7]), stream, vec![0xff; 40]].concat();
    assert_eq!(found(&wrapped), [":a"]);
    assert_eq!(error_of(&wrapped[..60]), "invalid bitcode: the wrapper is cut short");
}

#[test]
fn joined_streams_keep_their_own_names() {
    assert_eq!(
        found(&[module("first"), vec![0; 3], module("b"), module("c"), vec![0; 50]].concat()),
        [":first", ":b", ":c"]
    );
}

#[test]
fn an_archive_gives_the_members_that_are_bitcode() {
    let bytes = archive(&[("a.o", &module("a")), ("notes", b"odd"), ("b.o", &module("b"))]);
    assert_eq!(found(&bytes), ["a.o:a", "b.o:b"]);
    assert!(error_of(&archive(&[("c.o", &module("c")[..40])])).ends_with("in member \"c.o\")"));
}

#[test]
fn a_directx_container_gives_its_program() {
    assert_eq!(found(&directx(b"DXIL", &module("a"))), [":a"]);
}

#[test]
fn a_container_without_bitcode_has_an_error_of_its_own() {
    let kind = |bytes: &[u8]| units(bytes).unwrap_err().kind().clone();
    assert_eq!(kind(&archive(&[("notes", b"text")])), ErrorKind::NoBitcode { container: "archive" });
    assert_eq!(kind(&directx(b"SHEX", b"")), ErrorKind::NoBitcode { container: "DirectX container" });
    assert_eq!(kind(b"!<thin>\n"), ErrorKind::NoBitcode { container: "thin archive" });
    assert_eq!(kind(b"define void @f()"), ErrorKind::NotBitcode);
}
