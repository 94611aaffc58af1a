//! The crate as its users call it. One program, since each links all of libmilgate.

mod building;
mod checking;
mod checkpoints;
mod jobs;
mod programs;
mod running;
