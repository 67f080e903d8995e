//! A folder of skills.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use ce_core::Text;
use ce_core::json::{MAX_BYTES, ReadError};

use crate::{ParseError, Skill, parse};

/// The second is for files that come from a file system where case does not matter.
const FILE_NAMES: [&str; 2] = ["SKILL.md", "skill.md"];

/// What a folder held.
#[derive(Debug, Default)]
pub struct Loaded {
    /// The skills, in the order of their folders' names.
    pub skills: Vec<Skill>,
    /// The files that did not load, in the same order.
    pub errors: Vec<LoadError>,
}

/// A skill file that did not load.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct LoadError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: LoadFailure,
}

/// What is wrong with a skill file.
#[derive(Debug, thiserror::Error)]
pub enum LoadFailure {
    /// It cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is not a skill.
    #[error(transparent)]
    Parse(#[from] ParseError),
    /// A skill in an earlier folder has this name.
    #[error("an earlier skill is also named `{0}`")]
    RepeatedName(Text),
}

/// Loads every `NAME/SKILL.md` in `path`, or else the `SKILL.md` in `path` itself.
///
/// Each skill's `location` is its file. A broken one is reported and the rest still load; the only
/// failure is that `path` cannot be listed.
pub fn load_dir(path: &Path) -> io::Result<Loaded> {
    let mut folders =
        fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    folders.sort();
    let mut files: Vec<PathBuf> = folders.iter().filter_map(|folder| skill_file(folder)).collect();
    if files.is_empty() {
        files.extend(skill_file(path));
    }
    let (mut loaded, mut names) = (Loaded::default(), HashSet::new());
    for path in files {
        let cause = match load_file(&path) {
            Ok(skill) if names.insert(skill.name.clone()) => {
                loaded.skills.push(skill);
                continue;
            }
            Ok(skill) => LoadFailure::RepeatedName(skill.name),
            Err(cause) => cause,
        };
        loaded.errors.push(LoadError { path, cause });
    }
    Ok(loaded)
}

/// A dangling link, or a folder that may not be entered, counts as having one, so that it is
/// reported.
fn skill_file(folder: &Path) -> Option<PathBuf> {
    let is_absent = |error: io::Error| {
        matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
    };
    let mut files = FILE_NAMES.iter().map(|name| folder.join(name));
    files.find(|file| !file.symlink_metadata().is_err_and(is_absent))
}

fn load_file(path: &Path) -> Result<Skill, LoadFailure> {
    let metadata = path.metadata()?;
    // Reading a pipe or a device might never end.
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file").into());
    }
    if metadata.len() > MAX_BYTES as u64 {
        return Err(ParseError::from(ReadError::too_large()).into());
    }
    Ok(Skill { location: path.to_string_lossy().into(), ..parse(&fs::read(path)?)? })
}
