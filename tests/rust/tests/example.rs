//! The kernel of `examples/words`, which `.ci/rust` builds outside the workspace.

use anyhow::{Context, Result, ensure};
use memsys::cuda::Grid;

use crate::answers::slice;
use crate::interpreter::Interpreter;
use crate::toolkit;

/// The path of its PTX.
const PTX: &str = "MEMSYS_TEST_EXAMPLE";

pub fn path() -> Result<String> {
    std::env::var(PTX).with_context(|| format!("{PTX} is not set"))
}

pub fn it_links_and_counts_words() -> Result<()> {
    let ptx = std::fs::read_to_string(path()?)?.leak();
    toolkit::link(ptx, "sm_75")?;
    let mut machine = Interpreter::new(ptx)?;
    let text = "To be or not to be|Ärger ärger ÄRGER ist|a b c d e f g h i j k l m n o p q r s t"
        .as_bytes();
    let lines: [[u64; 2]; 4] = [[0, 18], [19, 43], [44, 83], [83, 83]];
    let all = [(text, text.len()), (bytemuck::bytes_of(&lines), 4), (&[9; 16], 4)];
    let addresses = all.map(|(bytes, _)| machine.upload(bytes));
    let arguments = [0, 1, 2].map(|at| slice(addresses[at], all[at].1));
    machine.launch("commonest", Grid::covering(4), &arguments)?;
    assert_eq!(machine.download(addresses[2], 16)?, bytemuck::bytes_of(&[2u32, 3, 1, 0]));
    Ok(())
}

pub fn the_manual_shows_it_as_it_is() -> Result<()> {
    let files = [
        include_str!("../../../examples/words/Cargo.toml"),
        include_str!("../../../examples/words/build.rs"),
        include_str!("../../../examples/words/src/lib.rs"),
        include_str!("../../../examples/words/src/main.rs"),
    ];
    for file in files {
        ensure!(
            include_str!("../../../docs/rust.md").contains(file),
            "docs/rust.md lacks:\n{file}"
        );
    }
    Ok(())
}
