//! Planning, verifying and mending.

use milgate::{
    Builder, DType, Eligibility, ErrorKind, Mend, Options, Processor, Program, Reference, Tensor,
    Verify,
};

use crate::programs::{SHAPE, counting, example, scaled};

#[test]
fn a_plan_puts_a_refused_op_on_the_cpu() {
    let plan = milgate::plan(example("kv_cache.mil"), &Options::new().target("m1,m4")).unwrap();
    let targets: Vec<_> = plan.functions().iter().map(|function| &*function.target).collect();
    assert_eq!(targets, ["h13", "h16"]);
    let function = &plan.functions()[0];
    let op = &function.ops[0];
    assert_eq!(
        (&*op.result, &*op.op, op.rule.as_deref()),
        ("updated", "scatter", Some("ane/scatter"))
    );
    assert_eq!((op.eligibility, op.processor), (Eligibility::No, Processor::Cpu));
    assert_eq!(function.segments[op.segment.unwrap()].cut, None);
    assert!(plan.to_string().contains("scatter") && plan.report().is_ok());

    let invalid = example("rules/mil/result-type.bad.mil");
    assert_eq!(milgate::plan(invalid, &Options::new()).unwrap_err().kind(), ErrorKind::NotPassed);
}

#[test]
fn verify_finds_an_overflow() {
    let b = Builder::new().unwrap();
    let x = b.input("x", DType::Fp16, SHAPE);
    b.output("y", b.op("sqrt", &[("x", &(x * x))]));
    let program = b.finish().unwrap();
    let verify = |number| {
        let numbers: [f32; 6] = [number; 6];
        milgate::verify(&program, &Verify::new().input("x", &Tensor::new(SHAPE, &numbers).unwrap()))
            .unwrap()
    };
    assert!(verify(3.0).is_ok());
    let failed = verify(300.0);
    assert!(!failed.is_ok());
    assert_eq!((&*failed.comparisons()[0].name, failed.comparisons()[0].not_finite), ("y", 6));
    assert!(failed.diagnostics()[0].rule.starts_with("numeric/"), "{failed}");
}

#[test]
fn verify_compares_with_tensors_and_programs() {
    let (program, other, x) = (scaled(1.0), scaled(2.0), counting(SHAPE));
    let request = Verify::new().input("x", &x).expect("y", &x);
    let verification = milgate::verify(&program, &request.clone().against(&other)).unwrap();
    let errors: Vec<_> =
        verification.comparisons().iter().map(|it| (it.reference, it.relative_error)).collect();
    assert_eq!(
        errors,
        [(Reference::Widened, 0.0), (Reference::Expected, 0.0), (Reference::Other, 0.5)]
    );
    assert!(!verification.is_ok());
    assert!(
        milgate::verify(&program, &request.clone().against(&other).tolerance(0.6)).unwrap().is_ok()
    );
    assert!(milgate::verify(&program, &request.clone().against(&program)).unwrap().is_ok());
    let packed = Tensor::zeros(DType::Int4, SHAPE).unwrap();
    let packed = Verify::new().input("x", &packed);
    for wrong in [request.clone().function("other"), request.tolerance(0.0), packed] {
        assert_eq!(milgate::verify(&program, &wrong).unwrap_err().kind(), ErrorKind::BadRequest);
    }
}

#[test]
fn a_mended_program_passes_and_outlives_its_mending() {
    let original = Program::load(example("kv_cache.mil")).unwrap();
    let mending = milgate::mend(&original, &Mend::new().unsafe_fixes(true)).unwrap();
    assert!(mending.is_ok(), "{mending}");
    assert!(mending.fixed().iter().any(|fixed| fixed.rule == "ane/scatter"));
    assert!(mending.before().eligible_percent < mending.after().eligible_percent);
    assert!(!mending.interface_changes().is_empty());
    assert!(milgate::check_text(mending.text().unwrap().text).unwrap().is_ok());

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mended.mil");
    mending.write(&path).unwrap();
    milgate::assert_passes!(path);

    let mended = mending.program();
    drop((original, mending));
    milgate::assert_passes!(mended);
}

#[test]
fn unsafe_fixes_must_be_asked_for() {
    let mending =
        milgate::mend(example("kv_cache.mil"), &Mend::new().without_running(true)).unwrap();
    assert!(!mending.is_ok() && !mending.left().is_empty());
    assert_eq!(mending.after().error, None);
    assert_eq!(
        milgate::mend("no/such.mil", &Mend::new()).unwrap_err().kind(),
        ErrorKind::Unreadable
    );
}

#[test]
fn inputs_and_expected_outputs_may_be_bf16() {
    let [x, y, wrong] = [1.5, 3.0, 4.0].map(|number| [milgate::bf16::from_f32(number); 6]);
    let [x, y, wrong] = [&x, &y, &wrong].map(|numbers| Tensor::new(SHAPE, numbers).unwrap());
    for (expected, is_ok) in [(&y, true), (&wrong, false)] {
        let request = Verify::new().input("x", &x).expect("y", expected);
        assert_eq!(milgate::verify(scaled(2.0), &request).unwrap().is_ok(), is_ok);
    }
}
