//! Each test runs on the CPU, and also on the ANE if there is one.

use std::thread;

use milgate::{Ane, Builder, Cpu, DType, Device, ErrorKind, Options, Program, Tensor};

use crate::programs::{SHAPE, TYPE, counting, example, scaled, text, weighted};

/// They own all that they need: the program and the report are gone.
fn devices(program: Program) -> Vec<Box<dyn Device>> {
    let mut devices: Vec<Box<dyn Device>> = vec![Box::new(Cpu::new(&program).unwrap())];
    let report = milgate::check_with(program, &Options::new().target_host()).unwrap();
    match Ane::compile(report.pass().unwrap()) {
        Ok(ane) => devices.push(Box::new(ane)),
        Err(error) => {
            assert_eq!((error.kind(), Ane::is_present()), (ErrorKind::NoAne, false), "{error}")
        }
    }
    devices
}

#[test]
fn weights_in_memory_are_run_on_another_thread() {
    for mut device in devices(weighted(&[10.0, 20.0, 30.0, 40.0, 50.0, 60.0])) {
        let outputs = thread::spawn(move || device.predict(&[("x", &counting(SHAPE))]));
        let y = &outputs.join().unwrap().unwrap()["y"];
        assert_eq!((y.dtype(), y.shape()), (DType::Fp16, SHAPE));
        assert_eq!(y.to_f32().unwrap(), [10.0, 21.0, 32.0, 43.0, 54.0, 65.0]);
    }
}

#[test]
fn a_wrong_name_type_or_shape_is_refused() {
    for mut device in devices(scaled(2.0)) {
        let x = &device.inputs().unwrap()[0];
        assert_eq!((&*x.name, x.dtype, x.shape[3]), ("x", DType::Fp16, Some(3)));
        for (name, tensor, expected) in [
            ("z", counting(SHAPE), "no input `z`, only `x`"),
            ("x", counting(&[1, 3, 1, 2]), "not tensor<fp16, [1, 3, 1, 2]>"),
            ("x", Tensor::zeros(DType::Int16, SHAPE).unwrap(), "not tensor<int16"),
        ] {
            let error = device.set(name, &tensor).unwrap_err();
            assert!(error.to_string().contains(expected), "{error}");
        }
        assert_eq!(device.run().unwrap_err().kind(), ErrorKind::BadRequest);
        assert_eq!(device.get("y").unwrap_err().kind(), ErrorKind::BadRequest);
    }
}

#[test]
fn functions_and_shapes_are_selected() {
    let b = Builder::new().unwrap();
    for (function, factor) in [("double", 2), ("triple", 3)] {
        b.function(function, None);
        let x = b.flexible_input("x", DType::Fp16, &[Some(1), Some(1), Some(1), None]);
        b.shapes(&[("x", &[1, 1, 1, 2])]);
        b.shapes(&[("x", &[1, 1, 1, 4])]);
        b.output("y", x * factor);
    }
    for mut device in devices(b.finish().unwrap()) {
        let mut run = |function, width| {
            device.select(function, &[]).unwrap();
            device.predict(&[("x", &counting(&[1, 1, 1, width]))])
        };
        assert_eq!(run("double", 2).unwrap()["y"].to_f32().unwrap(), [0.0, 2.0]);
        assert_eq!(run("triple", 4).unwrap()["y"].to_f32().unwrap(), [0.0, 3.0, 6.0, 9.0]);
        assert_eq!(run("triple", 3).unwrap_err().kind(), ErrorKind::BadRequest);
    }
}

#[test]
fn predict_keeps_the_inputs_that_it_is_not_given() {
    let b = Builder::new().unwrap();
    let [x, z] = ["x", "z"]
        .map(|name| b.flexible_input(name, DType::Fp16, &[Some(1), Some(1), Some(1), None]));
    for width in [2, 3] {
        b.shapes(&[("x", &[1, 1, 1, width]), ("z", &[1, 1, 1, width])]);
    }
    b.output("y", x + z);
    let (ramp, zeros) =
        (counting(&[1, 1, 1, 3]), Tensor::zeros(DType::Fp16, &[1, 1, 1, 3]).unwrap());
    for mut device in devices(b.finish().unwrap()) {
        device.predict(&[("x", &ramp), ("z", &ramp)]).unwrap();
        assert_eq!(
            device.predict(&[("x", &zeros)]).unwrap()["y"].to_f32().unwrap(),
            [0.0, 1.0, 2.0]
        );
        assert_eq!(device.predict(&[]).unwrap()["y"].to_f32().unwrap(), [0.0, 1.0, 2.0]);
    }
}

#[test]
fn the_best_device_needs_a_pass_and_the_cpu_only_valid_mil() {
    let mut best = milgate::best_device(scaled(-1.0)).unwrap();
    assert_eq!(best.predict(&[("x", &counting(SHAPE))]).unwrap()["y"].to_f32().unwrap()[5], -5.0);

    let blocked = example("kv_cache.mil");
    assert_eq!(milgate::best_device(&blocked).unwrap_err().kind(), ErrorKind::NotPassed);
    assert_eq!(Cpu::new(blocked).unwrap().inputs().unwrap().len(), 3);

    let invalid = Program::parse("k.mil", text(&format!("{TYPE} y = relu(x = z);"))).unwrap();
    assert_eq!(Cpu::new(invalid).unwrap_err().diagnostics()[0].rule, "mil/undefined-name");
    assert_eq!(Cpu::new("no/such.mil").unwrap_err().kind(), ErrorKind::Unreadable);
}

#[test]
fn a_simulated_chip_departs_from_ieee() {
    let nans = Tensor::fp16(SHAPE, &[f32::NAN; 6]).unwrap();
    let first = |mut cpu: Cpu| {
        cpu.use_threads(1);
        cpu.predict(&[("x", &nans)]).unwrap()["y"].to_f32().unwrap()[0]
    };
    assert!(first(Cpu::new(scaled(2.0)).unwrap()).is_nan());
    assert!(!first(Cpu::simulating(scaled(2.0), &Options::new().target("m1")).unwrap()).is_nan());
}

#[test]
fn tensors_refuse_what_does_not_fit() {
    assert!(Tensor::new(&[2, 2], &[1_u8, 2, 3]).is_err());
    assert!(Tensor::fp16(&[1], &[1e5]).is_err());
    assert!(Tensor::zeros(DType::Fp32, &[usize::MAX, 2]).is_err());
    assert!(Tensor::from_bytes(DType::Int4, &[3], &[0]).is_err());
    assert!(counting(&[2]).as_slice::<i16>().is_err());
    let unaligned = &[9, 1, 0, 0, 0][1..];
    assert_eq!(
        Tensor::from_bytes(DType::Int32, &[], unaligned).unwrap().as_slice::<i32>().unwrap(),
        [1]
    );
}
