//! The files on whose change kernels must be compiled again.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::cargo::Built;

/// The sources of the kernels and of their dependencies by path, with their manifests, and the
/// workspace's manifest and lock file.
pub(crate) fn of(built: &Built) -> Result<BTreeSet<PathBuf>, Error> {
    let rule = fs::read_to_string(&built.dep_info).map_err(Error::at(&built.dep_info))?;
    let above = built.manifests.last().into_iter().flat_map(|kernels| kernels.ancestors().skip(1));
    let workspace = above.flat_map(|folder| ["Cargo.toml", "Cargo.lock"].map(|it| folder.join(it)));
    let all = prerequisites(&rule).chain(built.manifests.iter().cloned()).chain(workspace);
    // Cargo would run the script at every build for a file that is missing.
    Ok(all.filter(|path| Path::exists(path)).collect())
}

/// The paths after the colon, in which a space is escaped.
fn prerequisites(rule: &str) -> impl Iterator<Item = PathBuf> {
    let words: Vec<_> =
        rule.trim_end().replace("\\ ", "\0").split(' ').map(|it| it.replace('\0', " ")).collect();
    words.into_iter().skip(1).map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_may_have_spaces_and_colons() {
        let found: Vec<_> =
            prerequisites("/my\\ a:\\ b/k.a: /my\\ work/lib.rs /c:d.rs\n").collect();
        assert_eq!(found, [Path::new("/my work/lib.rs"), Path::new("/c:d.rs")]);
    }
}
