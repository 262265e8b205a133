//! The game that both handhelds run.

#![cfg_attr(not(feature = "std"), no_std)]
