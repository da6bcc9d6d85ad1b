//! Replacing a file keeps what the user set up around it.

use std::fs::{self, File, Permissions};
use std::io::{self, read_to_string};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use arboleda_trace::replace_file;
use tempfile::tempdir;

fn mode(path: &Path) -> io::Result<u32> {
    Ok(fs::metadata(path)?.permissions().mode() & 0o777)
}

#[test]
fn the_older_file_is_never_written_to_and_passes_on_its_permissions() -> io::Result<()> {
    let root = tempdir()?;
    let (path, plain) = (root.path().join("page"), root.path().join("plain"));
    fs::write(&plain, "")?;
    replace_file(&path, b"old")?;
    assert_eq!(mode(&path)?, mode(&plain)?);

    fs::set_permissions(&path, Permissions::from_mode(0o640))?;
    let older = File::open(&path)?;
    replace_file(&path, b"new")?;
    assert_eq!([read_to_string(older)?, fs::read_to_string(&path)?], ["old", "new"]);
    assert_eq!((mode(&path)?, fs::read_dir(&root)?.count()), (0o640, 2));
    Ok(())
}

#[test]
fn a_link_stays_whether_or_not_its_target_exists() -> io::Result<()> {
    let root = tempdir()?;
    let (link, circle) = (root.path().join("link"), root.path().join("circle"));
    symlink("target", &link)?;
    for text in ["old", "new"] {
        replace_file(&link, text.as_bytes())?;
        assert_eq!(fs::read_to_string(root.path().join("target"))?, text);
    }
    symlink("circle", &circle)?;
    assert!(replace_file(&circle, b"").is_err() && circle.is_symlink() && link.is_symlink());
    Ok(())
}

#[test]
fn an_open_file_is_written_through_its_descriptor() -> io::Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    replace_file(format!("/dev/fd/{}", file.as_raw_fd()).as_ref(), b"new")?;
    assert_eq!(read_to_string(file.as_file())?, "new");
    Ok(())
}
