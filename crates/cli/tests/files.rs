//! How the command treats files, folders and streams.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{fs, str};

use tempfile::TempDir;

const GET: &str = "define i32 @get(ptr %p) {\n  %v = load i32, ptr %p\n  ret i32 %v\n}\n";

/// A folder that the command runs in.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for (name, content) in files {
            let path = folder.0.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        folder
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pointee"));
        command.current_dir(&self.0).args(arguments).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    fn succeeds(&self, arguments: &[&str]) -> Vec<u8> {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    fn fails(&self, arguments: &[&str], status: i32, message: &str) {
        let output = self.command(arguments).output().unwrap();
        let errors = str::from_utf8(&output.stderr).unwrap();
        assert!(output.status.code() == Some(status) && errors.contains(message), "{}: {errors}", output.status);
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn names(&self, folder: impl AsRef<Path>) -> Vec<String> {
        let entries = fs::read_dir(self.0.path().join(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

fn bitcode() -> Vec<u8> {
    Folder::with(&[("get.ll", GET.as_bytes())]).succeeds(&["convert", "get.ll", "--emit", "bc"])
}

#[test]
fn bad_input_leaves_the_output_whole() {
    let bitcode = bitcode();
    let inputs: [(&[u8], &str); 7] = [
        (b"", "it is empty"),
        (&bitcode[..bitcode.len() / 2], "byte"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "neither text nor bitcode"),
        (b"#include <stdio.h>\nint main(void) {}\n", "clang -c -emit-llvm"),
        (b"define i32 @f() {\n  ret i32 %x\n}", "input:2:11"),
        (b"define i32 @f() {\n  ret void\n}", "@f"),
        (b"declare void @f(target(\"x\"))", "cannot express"),
    ];
    for (input, message) in inputs {
        let folder = Folder::with(&[("input", input), ("out.ll", b"precious")]);
        folder.fails(&["retype", "input", "-o", "out.ll"], 1, message);
        assert_eq!(folder.read("out.ll"), b"precious");
        assert_eq!(folder.names(""), ["input", "out.ll"]);
    }
    Folder::with(&[]).fails(&["retype", "missing.bc"], 1, "cannot read missing.bc");
}

#[test]
fn a_file_as_people_save_it_reads_the_same() {
    let utf16: Vec<u8> = format!("\u{feff}{GET}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (crlf, marked) = (GET.replace('\n', "\r\n"), format!("\u{feff}{GET}"));
    let files: [(&str, &[u8]); 6] = [
        ("clean.ll", GET.as_bytes()),
        ("crlf.ll", crlf.as_bytes()),
        ("marked.ll", marked.as_bytes()),
        ("utf16.ll", &utf16),
        ("my files/unended.bc", GET.trim_end().as_bytes()),
        ("bitcode.txt", &bitcode()),
    ];
    let folder = Folder::with(&files);
    let expected = folder.succeeds(&["retype", "clean.ll"]);
    assert!(str::from_utf8(&expected).unwrap().contains("@get(i32* %p)"));
    for (name, _) in files {
        assert_eq!(folder.succeeds(&["retype", name]), expected, "{name}");
    }
}

#[test]
fn standard_input_and_output_are_dashes() {
    let folder = Folder::with(&[("get.bc", &bitcode())]);
    let input = fs::File::open(folder.0.path().join("get.bc")).unwrap();
    let output = folder.command(&["convert", "-", "-o", "-"]).stdin(input).output().unwrap();
    assert!(str::from_utf8(&output.stdout).unwrap().contains("@get(ptr %p)"));
}

#[test]
fn several_inputs_go_to_a_folder_and_one_failure_stops_no_other() {
    let folder = Folder::with(&[("a.ll", GET.as_bytes()), ("bad.ll", b"define"), ("sub/b.bc", &bitcode())]);
    folder.fails(&["retype", "a.ll", "bad.ll", "sub/b.bc", "-o", "out/"], 1, "bad.ll");
    assert_eq!(folder.names("out"), ["a.ll", "b.bc"]);
    assert!(folder.read("out/b.bc").starts_with(b"BC\xc0\xde"));
}

#[test]
fn outputs_in_a_folder_overwrite_neither_inputs_nor_each_other() {
    let folder = Folder::with(&[("a.ll", GET.as_bytes()), ("sub/a.ll", GET.as_bytes())]);
    folder.fails(&["retype", "a.ll", "sub/a.ll", "-o", "out/"], 2, "would both be written");
    folder.fails(&["retype", "a.ll", "-o", "./"], 2, "would be overwritten");
    folder.fails(&["retype", "a.ll", "sub/a.ll", "-o", "out.ll"], 2, "need a folder");
    assert_eq!(folder.read("a.ll"), GET.as_bytes());
}

#[cfg(unix)]
#[test]
fn replacing_a_file_keeps_its_link_and_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with(&[("a.ll", GET.as_bytes()), ("real.ll", b"old")]);
    let [real, link] = ["real.ll", "link.ll"].map(|name| folder.0.path().join(name));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.ll", &link).unwrap();
    folder.succeeds(&["retype", "a.ll", "-o", "link.ll"]);
    assert!(link.is_symlink() && folder.read("real.ll") != b"old");
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(unix)]
#[test]
fn streams_and_links_are_written_through() {
    use std::os::unix::fs::symlink;
    let folder = Folder::with(&[("in.ll", b"@g = global i8 0"), ("log", b"earlier\n"), ("one.ll", b"old")]);
    let log = fs::OpenOptions::new().append(true).open(folder.0.path().join("log")).unwrap();
    assert!(folder.command(&["convert", "in.ll", "-o", "/dev/stdout"]).stdout(log).status().unwrap().success());
    symlink("missing.ll", folder.0.path().join("dangling.ll")).unwrap();
    fs::hard_link(folder.0.path().join("one.ll"), folder.0.path().join("other.ll")).unwrap();
    for output in ["dangling.ll", "one.ll"] {
        folder.succeeds(&["convert", "in.ll", "-o", output]);
    }
    let expected = folder.succeeds(&["convert", "in.ll"]);
    assert_eq!(folder.read("log"), [b"earlier\n", &expected[..]].concat());
    assert_eq!([folder.read("missing.ll"), folder.read("other.ll")], [expected.clone(), expected]);
    assert!(folder.0.path().join("dangling.ll").is_symlink());
}

#[test]
fn an_output_has_no_name_while_it_is_written() {
    let folder = Folder::with(&[]);
    let written = pointee::replace_file(folder.0.path().join("out.ll"), |_| {
        assert_eq!(folder.names(""), [""; 0]);
        Ok(())
    });
    written.unwrap();
    assert_eq!(folder.names(""), ["out.ll"]);
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let large: String = (0..5000).map(|number| GET.replace("get", &format!("get{number}"))).collect();
    let folder = Folder::with(&[("large.ll", large.as_bytes())]);
    for job in ["convert", "types"] {
        let mut child =
            folder.command(&[job, "large.ll"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[test]
fn colour_is_for_terminals_that_want_it() {
    let folder = Folder::with(&[("bad.ll", b"define \x1b[2J")]);
    let escapes = |variables: &[&str]| {
        let mut command = folder.command(&["check", "bad.ll"]);
        String::from_utf8(command.envs(variables.iter().map(|name| (name, "1"))).output().unwrap().stderr).unwrap()
    };
    assert!(!escapes(&[]).contains('\x1b'));
    assert!(!escapes(&["CLICOLOR_FORCE", "NO_COLOR"]).contains('\x1b'));
    let coloured = escapes(&["CLICOLOR_FORCE"]);
    assert!(coloured.contains('\x1b') && !coloured.contains("\x1b[2J"));
}

#[test]
fn completions_and_man_pages_cover_the_commands() {
    let folder = Folder::with(&[]);
    assert!(String::from_utf8(folder.succeeds(&["completions", "bash"])).unwrap().contains("--llvm"));
    folder.succeeds(&["man", "man1"]);
    assert!(folder.names("man1").contains(&"pointee-retype.1".into()));
}

const CALLER: &str = "declare i32 @get(ptr)\ndefine void @main(ptr %p) {\n  call i32 @get(ptr %p)\n  ret void\n}\n";

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap()
}

#[test]
fn a_list_or_a_folder_stands_for_its_files() {
    let list = "\u{feff}main.ll\r\n'my objects/get.ll'\r\n";
    let files = [("main.ll", CALLER), ("my objects/get.ll", GET), ("my objects/notes.txt", "?"), ("list", list)];
    let folder = Folder::with(&files.map(|(name, content)| (name, content.as_bytes())));
    let linked = text(folder.succeeds(&["link", "@list"]));
    assert!(linked.contains("define i32 @get") && !linked.contains("declare"));
    assert_eq!(text(folder.succeeds(&["link", "main.ll", "my objects"])), linked);
    folder.fails(&["link", "@missing"], 1, "cannot read missing");
}

#[test]
fn units_are_typed_together_even_if_they_cannot_be_linked() {
    let files = [("a/main.ll", CALLER), ("a/b/main.ll", CALLER), ("a/get.ll", GET), ("a/bad.ll", "nonsense")];
    let folder = Folder::with(&files.map(|(name, content)| (name, content.as_bytes())));
    folder.fails(&["retype", "a", "-o", "out"], 1, "bad.ll");
    for main in ["out/main.ll", "out/b/main.ll"] {
        let typed = text(folder.read(main));
        assert!(typed.contains("declare i32 @get(i32*)") && typed.contains("define void @main(i32* %p)"), "{typed}");
    }
    folder.fails(&["annotate", "a", "-o", "annotated"], 1, "bad.ll");
    assert!(text(folder.read("annotated/main.ll")).contains("!\"i32 *\""));
    folder.fails(&["link", "a/main.ll", "a/b/main.ll"], 1, "\"main\" is defined both in a/main.ll and in a/b/main.ll");
    let explained = text(folder.succeeds(&["explain", "a/main.ll", "a/b/main.ll", "a/get.ll", "main.1:p"]));
    assert!(explained.contains("i32*"), "{explained}");
}
