//! Settings, as in the page's address: the command's flags without their dashes, and `world`.

use anyhow::{Result, anyhow};
use clap::{Args, Command, FromArgMatches};

use crate::flags::Source;
use crate::host::EARTH_URL;

/// Each is `name=value`. A name that is no flag is passed over, since sites add their own to links.
pub fn parse(settings: &[&str]) -> Result<Source> {
    // A browser takes long over the parser's first run, which the opening page can do without.
    if settings.is_empty() {
        return Ok(Source::default());
    }
    let command = Source::augment_args(Command::new("skyridge"));
    let (mut flags, mut worlds) = (vec!["skyridge".to_owned()], vec!["--".to_owned()]);
    for setting in settings {
        let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
        let mut known = command.get_arguments();
        match known.find(|flag| flag.get_long() == Some(name)) {
            Some(flag) if flag.get_action().takes_values() => flags.push(format!("--{setting}")),
            Some(_) if matches!(value, "0" | "false") => {}
            Some(_) => flags.push(format!("--{name}")),
            None if name == "world" => worlds.push(value.into()),
            None if name == "earth-url" => drop(EARTH_URL.set(value.into())),
            None => {}
        }
    }
    let matches = command
        .args_override_self(true)
        .try_get_matches_from(flags.into_iter().chain(worlds));
    matches
        .and_then(|matches| Source::from_arg_matches(&matches))
        .map_err(|error| {
            // The rest is about calling the command.
            let message = error.to_string();
            let cause = message.split("\n\n").next().unwrap_or_default();
            anyhow!("{}", cause.trim_start_matches("error: "))
        })
}
