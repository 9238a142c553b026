//! Confidence intervals, at 95%. The task is the unit: repeats of one task are not independent.

use belay_protocol::Estimate;

const Z: f64 = 1.959_964;
const TAIL: f64 = 0.025;
/// Up to 14 tasks, every subset is looked at. Beyond, this many are drawn.
const SUBSETS: usize = (1 << 14) - 1;

pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0_u32), |(sum, count), value| (sum + value, count + 1));
    sum / f64::from(count.max(1))
}

/// The mean of the tasks' pass rates, from each task's passes and attempts.
///
/// The interval is Wilson's, at an effective sample size between the number of tasks (when a task's
/// repeats agree) and the number of attempts (when they vary as much as the tasks do). For one task it
/// is about that task alone.
pub(crate) fn accuracy(tasks: &[(u32, u32)]) -> Option<Estimate> {
    let tried = tasks.iter().filter(|(_, attempts)| *attempts > 0);
    let rates: Vec<_> = tried.map(|&(passed, attempts)| f64::from(passed) / f64::from(attempts)).collect();
    let (count, attempts) = (rates.len() as f64, tasks.iter().map(|task| f64::from(task.1)).sum::<f64>());
    let value = mean(rates.iter().copied());
    let size = match rates.len() {
        0 => return None,
        1 => attempts,
        _ if value == 0.0 || value == 1.0 => count,
        _ => {
            let variance =
                rates.iter().map(|rate| (rate - value).powi(2)).sum::<f64>() / (count - 1.0) / count;
            (value * (1.0 - value) / variance).clamp(count, attempts)
        }
    };
    let pull = Z * Z / size;
    let centre = (value + pull / 2.0) / (1.0 + pull);
    let reach = Z * (value * (1.0 - value) / size + pull / size / 4.0).sqrt() / (1.0 + pull);
    Some(Estimate {
        value,
        low: (centre - reach).clamp(0.0, value),
        high: (centre + reach).clamp(value, 1.0),
    })
}

/// The mean of paired differences. The interval holds every value that a sign-flip permutation test
/// would not reject, and is read off the sorted means of subsets (Hartigan, 1969). Fewer than six
/// pairs can reject nothing, and give none.
pub(crate) fn paired(differences: &[f64]) -> Option<Estimate> {
    let mean_of = |chosen: &mut dyn FnMut(usize) -> bool| {
        let subset: Vec<_> = (0..differences.len()).filter(|index| chosen(*index)).collect();
        (!subset.is_empty()).then(|| mean(subset.into_iter().map(|index| differences[index])))
    };
    let mut means: Vec<f64> = if differences.len() <= SUBSETS.count_ones() as usize {
        (1..1_usize << differences.len())
            .filter_map(|mask| mean_of(&mut |index| mask >> index & 1 == 1))
            .collect()
    } else {
        // Seeded, so that the same runs always compare the same.
        let mut random = fastrand::Rng::with_seed(1);
        (0..SUBSETS).filter_map(|_| mean_of(&mut |_| random.bool())).collect()
    };
    means.sort_by(f64::total_cmp);
    let outside = (((means.len() + 1) as f64 * TAIL) as usize).checked_sub(1)?;
    let value = mean(differences.iter().copied());
    Some(Estimate { value, low: means[outside], high: means[means.len() - 1 - outside] })
}
