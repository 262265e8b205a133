//! The flight instruments.
