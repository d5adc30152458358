//! The header and the libraries, as C and C++ see them.

use std::path::Path;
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

#[test]
fn a_client_links_and_runs() {
    // Cargo lists the folders of the libraries that it has built.
    let folders = env::var_os("LD_LIBRARY_PATH").unwrap();
    let libraries = env::split_paths(&folders).find(|folder| folder.join("libpointee_c.a").exists()).unwrap();
    let scratch = tempfile::tempdir().unwrap();
    let client = scratch.path().join("client");
    for (compiler, language, library) in [("cc", "c", "-lpointee_c"), ("c++", "c++", "-l:libpointee_c.a")] {
        let mut compile = Command::new(compiler);
        compile.current_dir(PACKAGE).args(["-Wall", "-Werror", "-Iinclude", "-x", language, "tests/client.c", "-L"]);
        assert!(compile.arg(&libraries).args([library, "-lm", "-o"]).arg(&client).status().unwrap().success());
        assert!(Command::new(&client).status().unwrap().success());
    }
}
