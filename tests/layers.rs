//! The layers of `host/` import only from those that the crate's documentation lists before them.

use std::fs;
use std::path::Path;

use regex_lite::Regex;
use walkdir::WalkDir;

#[test]
fn imports_point_one_way() {
    let host = Path::new(env!("CARGO_MANIFEST_DIR")).join("host");
    let table = fs::read_to_string(host.join("lib.rs")).unwrap();
    let rows = table.lines().filter_map(|line| line.strip_prefix("//! | `")?.split('`').next());
    let layers: Vec<_> = rows.collect();
    let rank = |name: &str| layers.iter().position(|layer| *layer == name);
    let path = Regex::new(r"(?:^|[^$])\bcrate::(\w*)").unwrap();

    let mut imports = 0;
    for entry in WalkDir::new(&host) {
        let file = entry.unwrap().into_path();
        if file.extension().is_none_or(|it| it != "rs") || file == host.join("lib.rs") {
            continue;
        }
        let top = Path::new(file.strip_prefix(&host).unwrap().iter().next().unwrap());
        let own = rank(top.file_stem().unwrap().to_str().unwrap());
        assert!(own.is_some(), "lib.rs does not list the layer of {file:?}");
        let source = fs::read_to_string(&file).unwrap();
        for line in source.lines().filter(|line| !line.trim_start().starts_with("//")) {
            for found in path.captures_iter(line) {
                let used = rank(&found[1]);
                assert!(used.is_some(), "{file:?} must name the layer that it imports: {line}");
                assert!(used <= own, "{file:?} imports from a later layer: {line}");
                imports += 1;
            }
        }
    }
    assert!(imports > 0);
}
