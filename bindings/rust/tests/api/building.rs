use milgate::{Builder, Cpu, DType, Device, Program, Tensor, nn};

use crate::programs::{SHAPE, counting};

fn run(program: Program, inputs: &[(&str, &Tensor)]) -> Vec<f32> {
    Cpu::new(program).unwrap().predict(inputs).unwrap()["y"].to_f32().unwrap()
}

#[test]
fn operators_and_lists_compute_what_they_say() {
    let b = Builder::new().unwrap();
    b.info("origin", "a test");
    let x = b.input("x", DType::Fp16, SHAPE);
    let [top, bottom] = b.op_with_results("split", &[("x", &x), ("num_splits", &2), ("axis", &1)]);
    let joined = b.op(
        "concat",
        &[("values", &[10.0 - bottom, -top / 2]), ("axis", &3), ("interleave", &false)],
    );
    assert_eq!(joined.shape(), [1, 1, 1, 6].map(Some));
    let offsets = b.constant(DType::Fp16, &[2], &[0.0, 100.0]);
    let y = (joined.reshape([2, -1]).transpose([1, 0]) + offsets).cast(DType::Fp32);
    assert_eq!(y.dtype(), Some(DType::Fp32));
    b.output("y", y);

    let program = b.finish().unwrap();
    assert!(program.text().unwrap().contains(r#"{"origin", "a test"}"#));
    assert_eq!(run(program, &[("x", &counting(SHAPE))]), [7.0, 100.0, 6.0, 99.5, 5.0, 99.0]);
}

#[test]
fn the_first_mistake_is_reported_with_its_place() {
    let b = Builder::new().unwrap();
    let x = b.input("x", DType::Fp16, SHAPE);
    let (y, line) = (b.op("softmax", &[("x", &x), ("axes", &1)]), line!());
    b.output("y", nn::merge_heads(y + 1));
    let message = b.finish().unwrap_err().to_string();
    assert!(message.starts_with(&format!("{}:{line}:", file!())), "{message}");
    assert!(message.contains("did you mean `axis`"), "{message}");
}

#[test]
fn what_the_library_cannot_see_is_a_mistake_too() {
    let other = Builder::new().unwrap();
    let foreign = other.input("x", DType::Fp16, SHAPE);
    let mistake = |make: &dyn Fn(&Builder)| {
        let b = Builder::new().unwrap();
        make(&b);
        b.finish().unwrap_err().to_string()
    };
    assert!(mistake(&|b| b.output("y", foreign)).contains("another builder"));
    assert!(mistake(&|b| b.info("a\0", "")).contains("NUL"));
    assert!(mistake(&|b| _ = b.constant(DType::Fp16, &[9], &[0.0])).contains("9 elements, not 1"));
    let relu = |b: &Builder| {
        _ = b.op_with_results::<2>("relu", &[("x", &b.input("x", DType::Fp16, SHAPE))])
    };
    assert!(mistake(&relu).contains("but gives 1"));
}

#[test]
fn weights_go_to_memory_or_beside_the_file() {
    let build = |b: Builder| {
        let weight = b.weight("w", &Tensor::new(&[1, 2], &[2.0_f32, -1.0]).unwrap());
        b.output("y", nn::linear(b.input("x", DType::Fp16, SHAPE), weight, None));
        b.finish().unwrap()
    };
    let folder = tempfile::tempdir().unwrap();
    let written = build(Builder::create(folder.path()).unwrap());
    assert_eq!(written.path(), folder.path().join("model.mil"));
    let built = build(Builder::new().unwrap());
    let (name, text) = ("weights/weight.bin", built.text().unwrap());
    let copy =
        Program::with_weights("k.mil", text, [(name, built.weights(name).unwrap())]).unwrap();
    for program in [built, copy, Program::load(written.path()).unwrap()] {
        assert_eq!(run(program, &[("x", &counting(SHAPE))]), [-3.0, -2.0, -1.0]);
    }
}

#[test]
fn int4_weights_are_quantized_or_given() {
    let codes = [7_i8, -7, 2, 7];
    let floats = codes.map(|code| f32::from(code) / 4.0);
    for is_given in [false, true] {
        let b = Builder::new().unwrap();
        let weight = if is_given {
            let codes = b.weight_as("w", DType::Int4, &Tensor::new(&[2, 2], &codes).unwrap());
            b.dequantized(codes, b.constant(DType::Fp16, &[2], &[0.25; 2]), None)
        } else {
            b.quantized("w", DType::Int4, &Tensor::new(&[2, 2], &floats).unwrap(), None)
        };
        b.output("y", nn::linear(b.input("x", DType::Fp16, SHAPE), weight, None));
        let program = b.finish().unwrap();
        assert!(program.text().unwrap().contains("tensor<int4, "));
        assert_eq!(
            run(program, &[("x", &counting(SHAPE))]),
            [-5.25, -5.25, -5.25, 5.25, 7.5, 9.75]
        );
    }
}

#[test]
fn a_state_lasts_from_run_to_run() {
    let b = Builder::new().unwrap();
    let total = b.state("total", DType::Fp16, SHAPE);
    total.write(total.read() + b.input("x", DType::Fp16, SHAPE));
    b.output("y", total.read() * 10);

    let mut cpu = Cpu::new(b.finish().unwrap()).unwrap();
    let mut last =
        |name: &str| cpu.predict(&[("x", &counting(SHAPE))]).unwrap()[name].to_f32().unwrap()[5];
    assert_eq!([last("y"), last("y"), last("total")], [50.0, 100.0, 15.0]);
    cpu.set("total", &Tensor::zeros(DType::Fp16, SHAPE).unwrap()).unwrap();
    cpu.run().unwrap();
    assert_eq!(cpu.get("y").unwrap().to_f32().unwrap()[5], 50.0);
}

#[test]
fn a_cache_takes_a_position() {
    let b = Builder::new().unwrap();
    let update = b.constant(DType::Fp16, &[1, 2, 1, 1], &[-1.0, -2.0]);
    let slots = b.constant(DType::Fp16, &[1, 1, 1, 3], &[0.0, 1.0, 0.0]);
    b.output("y", nn::cache_update(b.input("x", DType::Fp16, SHAPE), update, slots));
    assert_eq!(
        run(b.finish().unwrap(), &[("x", &counting(SHAPE))]),
        [0.0, -1.0, 2.0, 3.0, -2.0, 5.0]
    );
}
