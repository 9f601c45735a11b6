//! libpq's password file: lines of `host:port:database:user:password`.

use std::path::Path;
use std::{fs, io};

use reid_core::{Error, Result};

/// The password of the first line that fits `wanted`, the first four fields. A missing file has none.
pub(super) fn look_up(path: &Path, wanted: [&str; 4]) -> Result<Option<Vec<u8>>> {
    let contents = match fs::read(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        contents => contents.map_err(|cause| Error::io(path, cause))?,
    };
    check_private(path, 0o077)?;
    Ok(find(&contents, wanted))
}

/// Fails if the file has any of the `forbidden` permissions.
pub(super) fn check_private(path: &Path, forbidden: u32) -> Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        if fs::metadata(path).map_err(|cause| Error::io(path, cause))?.mode() & forbidden != 0 {
            return Err(Error::io(path, "others have access to it; run `chmod 600` on it"));
        }
    }
    #[cfg(not(unix))]
    let _ = (path, forbidden);
    Ok(())
}

fn find(contents: &[u8], wanted: [&str; 4]) -> Option<Vec<u8>> {
    let lines = contents.split(|&byte| byte == b'\n').filter(|line| !line.starts_with(b"#"));
    lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line)).find_map(|mut line| {
        for wanted in wanted {
            let is_wildcard = line.starts_with(b"*:");
            let (field, rest) = first_field(line);
            line = rest.filter(|_| is_wildcard || field == wanted.as_bytes())?;
        }
        Some(first_field(line).0)
    })
}

/// A field without its escapes, and what follows its colon if it has one.
fn first_field(line: &[u8]) -> (Vec<u8>, Option<&[u8]>) {
    let (mut field, mut bytes) = (Vec::new(), line.iter());
    while let Some(&byte) = bytes.next() {
        match byte {
            b':' => return (field, Some(bytes.as_slice())),
            b'\\' => field.push(*bytes.next().unwrap_or(&byte)),
            _ => field.push(byte),
        }
    }
    (field, None)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_first_line_that_fits_gives_the_password() {
        let file = b"#db:*:*:*:comment\ndb:1:*:me\n\\:\\:1:*:*:me:a\\:b\\\\\r\n\\*:*:*:*:star\n*:1:*:*:any\n";
        let find = |host, port| super::find(file, [host, port, "people", "me"]);
        assert_eq!(find("::1", "1").unwrap(), b"a:b\\");
        assert_eq!(find("db", "1").unwrap(), b"any");
        assert_eq!(find("#db", "2"), None);
    }
}
