//! Builds the web component and lists its files for `include_bytes!`, so that one
//! `cargo build` or `cargo install` gives a complete binary.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    println!("cargo::rerun-if-env-changed=SIDEMAN_PREBUILT_COMPONENT");
    let built = match env::var_os("SIDEMAN_PREBUILT_COMPONENT") {
        Some(folder) => {
            println!("cargo::rerun-if-changed={}", Path::new(&folder).display());
            folder.into()
        }
        None => build_component(&out)?,
    };
    let mut files = Vec::new();
    for file in fs::read_dir(built)? {
        let file = file?;
        files.push(format!(
            "({:?}, include_bytes!({:?})),",
            file.file_name(),
            file.path().canonicalize()?
        ));
    }
    files.sort();
    fs::write(out.join("component.rs"), format!("&[{}]", files.concat()))
}

/// Works on a copy, as a build script must leave the sources alone.
fn build_component(out: &Path) -> io::Result<PathBuf> {
    let (source, copy, built) =
        (Path::new("../../static"), out.join("static"), out.join("component"));
    let lock = |folder: &Path| fs::read(folder.join("package-lock.json")).ok();
    let is_installed =
        lock(source) == lock(&copy) && copy.join("node_modules/.package-lock.json").exists();
    for stale in [copy.join("src"), built.clone()].iter().filter(|folder| folder.exists()) {
        fs::remove_dir_all(stale)?;
    }
    fs::create_dir_all(&copy)?;
    for name in ["src", "build.mjs", "package.json", "package-lock.json", "tsconfig.json"] {
        println!("cargo::rerun-if-changed={}", source.join(name).display());
        copy_tree(&source.join(name), &copy.join(name))?;
    }
    if !is_installed {
        run(Command::new("npm")
            .args(["ci", "--omit=dev", "--no-audit", "--no-fund"])
            .current_dir(&copy))?;
    }
    run(Command::new("node").arg("build.mjs").arg(&built).current_dir(&copy))?;
    Ok(built)
}

fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_file() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir_all(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        entry.and_then(|entry| copy_tree(&entry.path(), &to.join(entry.file_name())))
    })
}

fn run(command: &mut Command) -> io::Result<()> {
    match command.stdout(io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        outcome => Err(io::Error::other(format!(
            "Building the sidebar needs Node.js 20 or later and npm, and {command:?} gave \
             {outcome:?}"
        ))),
    }
}
