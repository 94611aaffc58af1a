use std::fmt;

use milgate_sys as sys;

use crate::error::Result;
use crate::ffi;
use crate::options::{Options, Route};
use crate::program::Source;
use crate::report::{Report, Verdict, check_with};

/// Says where Core ML is expected to run each op. The program must be valid MIL.
///
/// ```
/// use milgate::{Options, Processor};
///
/// let plan = milgate::plan("../../examples/kv_cache.mil", &Options::new().target("m1"))?;
/// for op in plan.functions()[0].ops.iter().filter(|op| op.processor == Processor::Cpu) {
///     println!("{}: {:?}", op.result, op.reason);
/// }
/// # Ok::<(), milgate::Error>(())
/// ```
pub fn plan(source: impl Source, options: &Options) -> Result<Plan> {
    let report = check_with(source, &options.clone().route(Route::CoreMl))?;
    if report.verdict() == Verdict::Invalid {
        return Err(report.failure());
    }
    let mut functions = Vec::new();
    for stage in report.stages() {
        // SAFETY: the result owns the plans.
        stage.with(|result| unsafe {
            let plans = ffi::items(|index| sys::mil_result_plan(result, index));
            functions.extend(plans.map(|plan| FunctionPlan::read(plan)));
        });
    }
    Ok(Plan { report, functions })
}

/// Where a program's ops are expected to run. It prints as `milgate plan` does.
#[derive(Debug)]
pub struct Plan {
    report: Report,
    functions: Vec<FunctionPlan>,
}

impl Plan {
    /// One for each function and target.
    pub fn functions(&self) -> &[FunctionPlan] {
        &self.functions
    }

    /// The check that the plan comes from, which says whether Core ML will load the program.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The plan as `text`, `json`, `markdown` or `html`.
    pub fn render(&self, format: &str) -> Result<String> {
        self.report
            .stages()
            .iter()
            .map(|stage| stage.render(sys::mil_result_render_plan, format))
            .collect()
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.render("text").map_err(|_| fmt::Error)?.trim_end())
    }
}

/// One function on one chip. Processors and times are estimates.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FunctionPlan {
    /// The function's name.
    pub function: String,
    /// The chip's generation, such as `h16`.
    pub target: String,
    /// The share of the work that the ANE may take, including what is in doubt.
    pub eligible_percent: f64,
    /// The share of the work that is in doubt.
    pub doubted_percent: f64,
    /// The share that the ANE is expected to get, once costs are weighed.
    pub expected_percent: f64,
    /// The time of the ops, and of starting and changing processor.
    pub milliseconds: f64,
    /// The hand-overs between segments.
    pub crossings: usize,
    /// In the order that they run.
    pub segments: Vec<Segment>,
    /// Every op but the constants, in the order of the text.
    pub ops: Vec<PlannedOp>,
}

/// A run of ops on one processor.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Segment {
    /// Where it runs.
    pub processor: Processor,
    /// The time of its ops.
    pub milliseconds: f64,
    /// The index of the op at which it is cut from the segment before.
    pub cut: Option<usize>,
}

/// An op's place in a plan.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlannedOp {
    /// Its first result or, with none, its `name` attribute.
    pub result: String,
    /// Such as `conv`.
    pub op: String,
    /// Such as `layers.3.self_attn`, where the names tell.
    pub module: Option<String>,
    /// Whether the ANE may take it.
    pub eligibility: Eligibility,
    /// The rule that is in its way.
    pub rule: Option<String>,
    /// That obstacle in words.
    pub reason: Option<String>,
    /// Where it runs.
    pub processor: Processor,
    /// Its time there.
    pub milliseconds: f64,
    /// The index of its segment. An op has none if it does not run.
    pub segment: Option<usize>,
}

/// Where an op runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Processor {
    /// Whatever Core ML uses in place of the ANE.
    Cpu,
    /// The Neural Engine.
    Ane,
}

/// Whether the ANE may take an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Eligibility {
    /// No obstacle is known.
    Yes,
    /// The records disagree, or a limit is unmeasured. It is planned as eligible.
    Doubt,
    /// The ANE refuses it.
    No,
}

fn processor(processor: sys::mil_processor) -> Processor {
    if processor == sys::MIL_ON_ANE { Processor::Ane } else { Processor::Cpu }
}

fn index(index: usize) -> Option<usize> {
    (index != usize::MAX).then_some(index)
}

impl FunctionPlan {
    unsafe fn read(plan: *const sys::mil_plan) -> Self {
        // SAFETY: the plan is live, and each index is under its count.
        unsafe {
            let segments = (0..sys::mil_plan_segment_count(plan)).map(|segment| Segment {
                processor: processor(sys::mil_plan_segment_device(plan, segment)),
                milliseconds: sys::mil_plan_segment_milliseconds(plan, segment),
                cut: index(sys::mil_plan_segment_cut(plan, segment)),
            });
            let ops = (0..sys::mil_plan_op_count(plan)).map(|op| PlannedOp {
                result: ffi::string(sys::mil_plan_op_result(plan, op)),
                op: ffi::string(sys::mil_plan_op_kind(plan, op)),
                module: ffi::optional_string(sys::mil_plan_op_module(plan, op)),
                eligibility: match sys::mil_plan_op_eligibility(plan, op) {
                    sys::MIL_ELIGIBLE => Eligibility::Yes,
                    sys::MIL_IN_DOUBT => Eligibility::Doubt,
                    _ => Eligibility::No,
                },
                rule: ffi::optional_string(sys::mil_plan_op_rule(plan, op)),
                reason: ffi::optional_string(sys::mil_plan_op_reason(plan, op)),
                processor: processor(sys::mil_plan_op_device(plan, op)),
                milliseconds: sys::mil_plan_op_milliseconds(plan, op),
                segment: index(sys::mil_plan_op_segment(plan, op)),
            });
            FunctionPlan {
                function: ffi::string(sys::mil_plan_function(plan)),
                target: ffi::string(sys::mil_plan_target(plan)),
                eligible_percent: sys::mil_plan_eligible_percent(plan),
                doubted_percent: sys::mil_plan_doubted_percent(plan),
                expected_percent: sys::mil_plan_expected_percent(plan),
                milliseconds: sys::mil_plan_milliseconds(plan),
                crossings: sys::mil_plan_crossings(plan),
                segments: segments.collect(),
                ops: ops.collect(),
            }
        }
    }
}
