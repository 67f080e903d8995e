//! Runs the Rust examples of the README and of `docs/` as doctests.

macro_rules! pages {
    ($($module:ident: $path:literal,)*) => {
        $(#[cfg(doctest)] #[doc = include_str!(concat!("../../", $path))] mod $module {})*

        #[cfg(test)]
        const PAGES: &[&str] = &[$($path),*];
    };
}

pages! {
    readme: "README.md",
    architecture: "docs/architecture.md",
    budget_and_caching: "docs/budget-and-caching.md",
    command_line: "docs/command-line.md",
    conversations: "docs/conversations.md",
    differences: "docs/differences.md",
    extending: "docs/extending.md",
    imports: "docs/imports.md",
    injectors: "docs/injectors.md",
    long_runs: "docs/long-runs.md",
    models: "docs/models.md",
    node: "docs/node.md",
    performance: "docs/performance.md",
    python: "docs/python.md",
    replies: "docs/replies.md",
    request: "docs/request.md",
    rust: "docs/rust.md",
    targets: "docs/targets.md",
    tokens: "docs/tokens.md",
    tools_and_skills: "docs/tools-and-skills.md",
}

#[cfg(test)]
mod tests {
    use std::fs;

    fn read(path: &str) -> String {
        fs::read_to_string(format!("../{path}")).unwrap()
    }

    #[test]
    fn every_page_is_tested_and_listed_in_the_readme() {
        for entry in fs::read_dir("../docs").unwrap().map(Result::unwrap) {
            let path = format!("docs/{}", entry.file_name().display());
            if entry.path().is_file() {
                assert!(super::PAGES.contains(&path.as_str()), "add {path} to xtask/src/manual.rs");
                assert!(read("README.md").contains(&path), "link to {path} in the README");
            }
        }
    }

    #[test]
    fn the_helper_programs_are_shown_as_they_are_run() {
        for program in ["docs/examples/helper.py", "docs/examples/helper.mjs"] {
            assert!(read("docs/command-line.md").contains(&read(program)), "{program} differs");
        }
    }
}
