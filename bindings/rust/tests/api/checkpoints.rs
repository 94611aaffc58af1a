use std::fs;

use milgate::{Checkpoint, DType, ErrorKind, bf16};
use tempfile::TempDir;

const GAIN: &str = r#""gain": {"dtype": "BF16", "shape": [2], "data_offsets": [0, 4]}"#;

fn folder_with(header: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let data = [1.5, -2.0].map(|number| bf16::from_f32(number).to_le_bytes()).concat();
    let file = [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat();
    fs::write(folder.path().join("model.safetensors"), file).unwrap();
    folder
}

#[test]
fn tensors_are_read_by_name() {
    let folder = folder_with(&format!(r#"{{"__metadata__": {{"format": "pt"}}, {GAIN}}}"#));
    let checkpoint = Checkpoint::open(folder.path()).unwrap();
    assert_eq!(checkpoint.names().collect::<Vec<_>>(), ["gain"]);
    let gain = checkpoint.read("gain").unwrap();
    assert_eq!((gain.dtype(), gain.shape()), (DType::Bf16, &[2][..]));
    assert_eq!(gain.to_f32().unwrap(), [1.5, -2.0]);
    assert!(checkpoint.read("bias").unwrap_err().to_string().contains("no tensor `bias`"));

    fs::write(folder.path().join("model.safetensors"), "").unwrap();
    assert!(checkpoint.read("gain").unwrap_err().to_string().ends_with("its file has changed"));
}

#[test]
fn a_damaged_header_is_refused() {
    for (header, cause) in [
        (format!("{{{GAIN}, {GAIN}}}"), "repeated"),
        (format!("{{{GAIN}"), "line 1, column 64"),
        (format!("{{{}}}", GAIN.replace("gain", r"g\u0000")), r"\u0000"),
        (format!("{{{}}}", GAIN.replace("[2]", "[9223372036854775808]")), "too large"),
        (format!("{{{}}}", GAIN.replace("[2]", "[2.0]")), "whole number"),
        (format!("{{\"a\": {}", "[".repeat(100_000)), "recursion"),
    ] {
        let error = Checkpoint::open(folder_with(&header).path()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unreadable);
        assert!(error.to_string().contains(cause), "{error}");
    }
}
