//! The header and the libraries, as C and C++ see them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_header_is_current() {
    let package = Path::new(PACKAGE);
    let builder = cbindgen::Builder::new().with_config(cbindgen::Config::from_root_or_default(package));
    let mut generated = Vec::new();
    builder.with_src(package.join("src/lib.rs")).generate().unwrap().write(&mut generated);
    let header = package.join("include/pointee.h");
    if env::var_os("BLESS").is_some() {
        fs::write(&header, &generated).unwrap();
    }
    assert!(fs::read(header).unwrap() == generated, "run this test with BLESS=1");
}

/// Cargo builds this test and the libraries in folders side by side, each as `pointee-c/HASH/out`.
fn library_folder() -> PathBuf {
    let test = env::current_exe().unwrap();
    let folders = fs::read_dir(test.ancestors().nth(3).unwrap()).unwrap().map(|unit| unit.unwrap().path().join("out"));
    let built_at = |folder: &Path| fs::metadata(folder.join("libpointee_c.a")).and_then(|file| file.modified()).ok();
    folders.max_by_key(|folder| built_at(folder)).unwrap()
}

#[test]
fn a_client_links_and_runs() {
    let libraries = library_folder();
    let scratch = tempfile::tempdir().unwrap();
    let client = scratch.path().join("client");
    for (compiler, language, library) in [("cc", "c", "-lpointee_c"), ("c++", "c++", "-l:libpointee_c.a")] {
        let mut compile = Command::new(compiler);
        compile.current_dir(PACKAGE).args(["-Wall", "-Werror", "-Iinclude", "-x", language, "tests/client.c", "-L"]);
        assert!(compile.arg(&libraries).args([library, "-lm", "-o"]).arg(&client).status().unwrap().success());
        assert!(Command::new(&client).env("LD_LIBRARY_PATH", &libraries).status().unwrap().success());
    }
}
