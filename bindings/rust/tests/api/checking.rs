use std::error::Error as _;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{fs, thread};

use milgate::{DType, ErrorKind, Options, Position, Program, Report, Route, Severity, Verdict};

use crate::programs::{TYPE, example, text, weight_file, weighted, weighted_text};

fn rules(report: &Report) -> Vec<&str> {
    report.errors().map(|error| &*error.rule).collect()
}

#[test]
fn a_file_passes_or_is_blocked() {
    assert!(milgate::check(example("kv_cache_blended.mil")).unwrap().is_ok());

    let report = milgate::check(example("kv_cache.mil")).unwrap();
    assert!(!report.is_ok());
    assert_eq!(report.verdict(), Verdict::Blocked);
    let error = report.errors().find(|error| error.rule == "ane/scatter").unwrap();
    assert_eq!((error.start, error.end.column), (Position { line: 6, column: 53 }, 60));
    assert_eq!((error.severity, error.function.as_deref()), (Severity::Error, Some("main")));
    assert!(error.to_string().contains("kv_cache.mil:6:53: error[ane/scatter]: "));
    assert!(format!("{error:#}").ends_with(error.help.as_ref().unwrap()));
    assert!(report.to_string().contains("^^^^^^^"));
}

#[test]
fn unreadable_input_and_bad_requests_are_errors() {
    let error = milgate::check("no/such.mil").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unreadable);
    assert!(error.to_string().contains("no/such.mil"), "{error}");
    assert_eq!(milgate::check("a\0b").unwrap_err().kind(), ErrorKind::BadRequest);

    let path = example("kv_cache.mil");
    let error = milgate::check_with(&path, &Options::new().target("m99")).unwrap_err();
    assert!(error.to_string().contains("`m99`"), "{error}");
    assert_eq!(
        milgate::check(path).unwrap().render("pdf").unwrap_err().kind(),
        ErrorKind::BadRequest
    );
}

#[test]
fn a_failed_check_is_an_error_whose_source_is_the_diagnostic() {
    let report = milgate::check_text(text(&format!("{TYPE} y = rleu(x = x);"))).unwrap();
    assert_eq!(report.verdict(), Verdict::Invalid);
    let first = report.errors().next().unwrap().clone();
    let error = report.into_result().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotPassed);
    assert_eq!(error.source().unwrap().downcast_ref(), Some(&first));
}

#[test]
fn options_reach_the_check() {
    let check = |options| milgate::check_with(example("kv_cache.mil"), &options).unwrap();
    let through_core_ml = Options::new().route(Route::CoreMl);
    assert!(check(through_core_ml.clone()).is_ok());
    assert!(!check(through_core_ml.clone().min_ane(100.0)).is_ok());
    let strict = check(through_core_ml.strict(true));
    assert_eq!((strict.verdict(), strict.is_ok()), (Verdict::Pass, false));
    assert!(!strict.into_result().unwrap_err().diagnostics().is_empty());

    let silenced = check(Options::new().ignore("ane/").target("m1").os("15").max_crossings(9));
    assert!(silenced.is_ok() && silenced.reservations().silenced_findings > 0);
}

#[test]
fn weights_in_memory_are_checked() {
    assert!(milgate::check(weighted(&[1.0; 6])).unwrap().is_ok());
    for faulty in [weighted(&[1.0; 5]), Program::parse("k.mil", weighted_text()).unwrap()] {
        let report = milgate::check(faulty).unwrap();
        assert!(rules(&report)[0].starts_with("weights/"), "{report}");
    }
}

#[test]
fn weights_on_disk_are_sought_beside_the_path() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("weights/w.bin");
    fs::create_dir(file.parent().unwrap()).unwrap();
    fs::write(&file, weight_file(&[1.0; 6])).unwrap();
    let program = Program::parse(folder.path().join("k.mil"), weighted_text()).unwrap();
    assert_eq!(program.weight_files(), [file]);
    milgate::assert_passes!(&program, target = "m1", route = Route::Direct);
}

#[test]
fn only_a_whole_check_on_the_direct_route_gives_a_pass() {
    let program = weighted(&[1.0; 6]);
    assert!(milgate::check(&program).unwrap().pass().is_ok());
    for options in [
        Options::new().route(Route::None),
        Options::new().route(Route::CoreMl),
        Options::new().no_weights(true),
    ] {
        let report = milgate::check_with(&program, &options).unwrap();
        assert!(report.is_ok());
        assert_eq!(report.pass().unwrap_err().kind(), ErrorKind::NotPassed);
    }
    let error = milgate::check(example("kv_cache.mil")).unwrap().pass().unwrap_err();
    assert!(error.diagnostics().iter().any(|found| found.rule == "ane/scatter"));
}

#[test]
fn a_fix_applies_to_the_text() {
    let faulty =
        text(&format!("/* é */ {TYPE} y = softmax(axis = 1, x = x)[name = string(\"y\")];"));
    let report = milgate::check_text(&faulty).unwrap();
    assert_eq!(rules(&report), ["syntax/bare-literal"]);
    assert_eq!(report.program().text().unwrap(), faulty);
    let fix = report.errors().next().unwrap().fix.as_ref().unwrap();
    assert!(fix.is_safe && fix.assumes.is_none());
    assert_eq!(fix.apply(&faulty), faulty.replace("axis = 1", "axis = int32(1)"));
}

#[test]
fn ports_are_found_by_name() {
    let program = Program::load(example("kv_cache.mil")).unwrap();
    assert_eq!(program.functions(), ["main"]);
    let ports = program.ports(None, &[]).unwrap();
    assert_eq!(ports.input("position").unwrap().dtype, Some(DType::Int32));
    assert_eq!(ports.output("updated").unwrap().bytes, Some(8 * 256 * 64 * 2));
    assert!(ports.input("updated").is_none());
    assert!(program.ports(Some("other"), &[]).unwrap_err().to_string().contains("other"));

    let narrow = weighted(&[0.0; 6]).ports(None, &[]).unwrap().inputs.remove(0);
    assert_eq!((narrow.row_bytes, narrow.row_stride), (Some(6), Some(64)));
}

#[test]
#[should_panic(expected = "error[ane/scatter]")]
fn the_test_macro_shows_the_report() {
    milgate::assert_passes!(example("kv_cache.mil"));
}

#[test]
fn threads_may_share_a_program_and_its_reports() {
    let program = Program::load(example("kv_cache.mil")).unwrap();
    let first = milgate::check(&program).unwrap();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                assert_eq!(milgate::check(&program).unwrap().to_string(), first.to_string())
            });
        }
    });
}

#[test]
fn text_is_not_taken_for_a_path() {
    let error = milgate::check(weighted_text()).unwrap_err();
    assert_eq!(error.to_string(), "expected a path, not MIL text; `Program::parse` reads text");
}

#[test]
fn the_path_of_a_weight_file_need_not_be_utf8() {
    let folder = Path::new(OsStr::from_bytes(b"caf\xe9"));
    let program = Program::parse(folder.join("k.mil"), weighted_text()).unwrap();
    assert_eq!(program.weight_files(), [folder.join("weights/w.bin")]);
}
