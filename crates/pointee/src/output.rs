//! Writing a file so that a failure leaves the old one whole, and an interrupt leaves nothing behind.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// As many symbolic links as Linux follows.
const MAX_LINKS: usize = 40;

/// Has `write` fill a new file, which takes the place of `path` only if all goes well.
///
/// Links are followed, and the mode and the owner are kept. A stream, a device or a pipe is written directly.
pub fn replace_file(path: impl AsRef<Path>, write: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    let path = path.as_ref();
    let failed = |source: io::Error| Error::Write { path: Some(path.into()), source };
    let write = |file: &mut File| match write(file) {
        Err(Error::Write { source, .. }) => Err(failed(source)),
        result => result,
    };
    match destination(path).map_err(failed)? {
        Destination::Stream(mut stream) => write(&mut stream),
        Destination::File(target) => {
            // It has no name until it is complete.
            let mut draft = tempfile::tempfile_in(folder_of(&target)).map_err(failed)?;
            write(&mut draft)?;
            publish(draft, &target).map_err(failed)
        }
    }
}

enum Destination {
    Stream(File),
    /// A regular file, which need not exist. The path is no symbolic link.
    File(PathBuf),
}

fn destination(path: &Path) -> io::Result<Destination> {
    let mut path = PathBuf::from(path);
    for _ in 0..MAX_LINKS {
        if let Some(stream) = descriptor(&path) {
            return stream.map(Destination::Stream);
        }
        match fs::symlink_metadata(&path) {
            Ok(entry) if entry.is_symlink() => path = folder_of(&path).join(fs::read_link(&path)?),
            Ok(entry) if !entry.is_file() => return File::create(&path).map(Destination::Stream),
            _ => return Ok(Destination::File(path)),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.is_empty()).unwrap_or(".".as_ref())
}

/// The open file that a path such as `/dev/fd/1` stands for. What it holds already is not ours to remove.
#[cfg(unix)]
fn descriptor(path: &Path) -> Option<io::Result<File>> {
    use std::os::fd::AsFd;
    if folder_of(path).canonicalize().ok()? != Path::new("/dev/fd").canonicalize().ok()? {
        return None;
    }
    // A copy of the descriptor shares its position with whoever writes next.
    Some(match path.file_name()?.to_str()? {
        "1" => io::stdout().as_fd().try_clone_to_owned().map(File::from),
        "2" => io::stderr().as_fd().try_clone_to_owned().map(File::from),
        _ => OpenOptions::new().append(true).open(path),
    })
}

#[cfg(not(unix))]
fn descriptor(_: &Path) -> Option<io::Result<File>> {
    None
}

fn publish(mut draft: File, target: &Path) -> io::Result<()> {
    let old = fs::metadata(target).ok();
    if let Some(old) = &old
        && !can_replace(&draft, old)
    {
        return copy(&mut draft, &mut File::create(target)?);
    }
    let named = tempfile::Builder::new().prefix(".pointee").make_in(folder_of(target), |name| {
        let file = give_name(&mut draft, name)?;
        if let Some(old) = &old {
            can_replace(&file, old);
            file.set_permissions(old.permissions())?;
        }
        Ok(file)
    })?;
    named.persist(target).map(drop).map_err(|error| error.error)
}

/// Gives a file the owner of the one that it is to replace. If that fails, or the old one has further names, the
/// old one must be overwritten instead.
#[cfg(unix)]
fn can_replace(new: &File, old: &Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    old.nlink() == 1 && fchown(new, Some(old.uid()), Some(old.gid())).is_ok()
}

#[cfg(not(unix))]
fn can_replace(_: &File, _: &Metadata) -> bool {
    true
}

/// Linux can link a file that has no name. Elsewhere, and on some of its file systems, the file is copied.
fn give_name(draft: &mut File, name: &Path) -> io::Result<File> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, linkat};
        let own = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(draft));
        if linkat(CWD, own, CWD, name, AtFlags::SYMLINK_FOLLOW).is_ok() {
            return draft.try_clone();
        }
    }
    let mut file = File::create_new(name)?;
    copy(draft, &mut file).inspect_err(|_| drop(fs::remove_file(name)))?;
    Ok(file)
}

fn copy(from: &mut File, to: &mut File) -> io::Result<()> {
    from.rewind()?;
    io::copy(from, to).map(drop)
}
