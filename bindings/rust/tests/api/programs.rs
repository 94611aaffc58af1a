//! Small programs for the tests.

use std::path::{Path, PathBuf};

use milgate::{Builder, DType, Program, Tensor, f16};

pub const SHAPE: &[usize] = &[1, 2, 1, 3];
pub const TYPE: &str = "tensor<fp16, [1, 2, 1, 3]>";

pub fn example(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(name)
}

/// A function from `x` to `y`, whose statements start on line 4.
pub fn text(statements: &str) -> String {
    format!("program(1.3)\n{{\nfunc main<ios18>({TYPE} x) {{\n{statements}\n}} -> (y);\n}}\n")
}

/// `y = x + w`, with `w` in weights/w.bin.
pub fn weighted_text() -> String {
    let blob = r#"BLOBFILE(path = string("@model_path/weights/w.bin"), offset = uint64(64))"#;
    text(&format!(
        "{TYPE} w = const()[name = string(\"w\"), val = {TYPE}({blob})];\n\
         {TYPE} y = add(x = x, y = w)[name = string(\"y\")];"
    ))
}

/// A weight file with one fp16 tensor.
pub fn weight_file(numbers: &[f32]) -> Vec<u8> {
    let mut file = [1, 2].map(u32::to_le_bytes).concat();
    file.resize(64, 0);
    file.extend([0xDEAD_BEEF, 1].map(u32::to_le_bytes).concat());
    file.extend([2 * numbers.len() as u64, 128].map(u64::to_le_bytes).concat());
    file.resize(128, 0);
    file.extend(numbers.iter().flat_map(|&number| f16::from_f32(number).to_le_bytes()));
    file
}

pub fn weighted(numbers: &[f32]) -> Program {
    Program::with_weights("k.mil", weighted_text(), [("weights/w.bin", weight_file(numbers))])
        .unwrap()
}

/// `y = x * factor`.
pub fn scaled(factor: f64) -> Program {
    let b = Builder::new().unwrap();
    b.output("y", b.input("x", DType::Fp16, SHAPE) * factor);
    b.finish().unwrap()
}

pub fn counting(shape: &[usize]) -> Tensor<'static> {
    let numbers: Vec<_> = (0..shape.iter().product()).map(|index: usize| index as f32).collect();
    Tensor::fp16(shape, &numbers).unwrap()
}
