//! Leaving out the fixes at which a receiver was lost.

use super::contents::Fix;

/// The most fixes in a row that can be wild.
const LONGEST_RUN: usize = 8;
/// A jump is at least so many metres, and so many times the usual step round it.
const SHORTEST_JUMP: f64 = 150.0;
const STEPS_PER_JUMP: f64 = 15.0;

/// Removes short runs that the line jumps out to and back from, or that it begins or ends with far from the rest.
/// It tells how many points that were.
pub fn remove(line: &mut Vec<Fix>) -> usize {
    let count = line.len();
    // Without a position, some receivers write zeros.
    let is_null = |fix: &Fix| fix.latitude == 0.0 && fix.longitude == 0.0;
    if !line
        .iter()
        .any(|fix| !is_null(fix) && fix.latitude.abs().max(fix.longitude.abs()) < 1.0)
    {
        line.retain(|fix| !is_null(fix));
    }
    let steps: Vec<f64> = line
        .array_windows()
        .map(|[from, to]| from.distance_to(to))
        .collect();
    if steps.len() < 5 {
        return count - line.len();
    }
    let is_jump = |index: usize, factor: f64| {
        steps[index] > factor * SHORTEST_JUMP && {
            let mut near = steps
                [index.saturating_sub(2 * LONGEST_RUN)..steps.len().min(index + 2 * LONGEST_RUN)]
                .to_vec();
            near.sort_by(f64::total_cmp);
            steps[index] > factor * STEPS_PER_JUMP * near[(near.len() - 1) / 2]
        }
    };
    // A planned route may well begin with a long straight, so an end must be much further off.
    let ends = 0..LONGEST_RUN.min(steps.len() / 3);
    let first = ends
        .clone()
        .rfind(|&index| is_jump(index, 10.0))
        .map_or(0, |index| index + 1);
    let last = ends
        .map(|index| steps.len() - 1 - index)
        .rfind(|&index| is_jump(index, 10.0))
        .unwrap_or(steps.len());
    let (mut kept, mut index) = (Vec::new(), first);
    while index <= last {
        kept.push(line[index]);
        let is_back = |&later: &usize| {
            steps[later - 1] > steps[index] / 2.0
                && line[index].distance_to(&line[later]) < steps[index] / 2.0
        };
        index = (index < last && is_jump(index, 1.0))
            .then(|| (index + 2..=last.min(index + 1 + LONGEST_RUN)).find(is_back))
            .flatten()
            .unwrap_or(index + 1);
    }
    *line = kept;
    count - line.len()
}
