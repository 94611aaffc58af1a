/// Panics with the full report unless a [`Program`](crate::Program) or a path passes the check.
/// Each `name = value` after it calls that method of [`Options`](crate::Options).
///
/// ```
/// milgate::assert_passes!("../../examples/rules/ane/scatter.good.mil", target = "m1,m4");
/// ```
///
/// ```should_panic
/// milgate::assert_passes!("../../examples/rules/ane/scatter.bad.mil");
/// ```
#[macro_export]
macro_rules! assert_passes {
    ($source:expr $(, $option:ident = $value:expr)* $(,)?) => {
        match $crate::check_with($source, &$crate::Options::new()$(.$option($value))*) {
            ::std::result::Result::Ok(report) => ::std::assert!(
                report.is_ok(),
                "`{}` does not pass\n\n{report}",
                report.program().path().display(),
            ),
            ::std::result::Result::Err(error) => ::std::panic!("{error}"),
        }
    };
}
