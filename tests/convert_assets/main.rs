//! `skyridge convert` for art, as a user runs it. The code that it generates is compiled and run.

mod conduct;
mod generated_c;
mod generated_rust;
mod workshop;
