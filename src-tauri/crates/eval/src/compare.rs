//! Two runs, paired by task.

use std::collections::BTreeSet;

use belay_protocol::EvalMetric::{Accuracy, Calls, Dollars, Errors, Seconds, Tokens};
use belay_protocol::{EvalComparison, EvalDifference, EvalMeasures, EvalMetric, EvalPair, EvalReport};

use crate::statistics::{mean, paired};
use crate::{Result, invalid};

/// Sums of thirds and tenths miss zero by about this much.
pub(crate) const ROUNDING: f64 = 1e-9;

pub fn compare(before: &EvalReport, after: &EvalReport) -> Result<EvalComparison> {
    let mut unpaired: BTreeSet<_> =
        before.tasks.iter().chain(&after.tasks).map(|it| it.task.name.clone()).collect();
    let mut pairs = Vec::new();
    for old in before.tasks.iter().filter(|old| old.measures.attempts > 0) {
        if let Some(new) = after.tasks.iter().find(|new| new.task == old.task && new.measures.attempts > 0) {
            unpaired.remove(&old.task.name);
            let (before, after) = (old.measures.clone(), new.measures.clone());
            pairs.push(EvalPair { task: old.task.name.clone(), before, after });
        }
    }
    if pairs.is_empty() {
        let (before, after) = (before.run.id, after.run.id);
        return Err(invalid(format!("Runs {before} and {after} judged no task in common.")));
    }
    let metrics = [Accuracy, Seconds, Calls, Errors, Tokens, Dollars];
    Ok(EvalComparison {
        before: before.run.clone(),
        after: after.run.clone(),
        differences: metrics.into_iter().filter_map(|metric| difference(metric, &pairs)).collect(),
        pairs,
        unpaired: Vec::from_iter(unpaired),
    })
}

fn difference(metric: EvalMetric, pairs: &[EvalPair]) -> Option<EvalDifference> {
    let both = |pair: &EvalPair| Some((value(metric, &pair.before)?, value(metric, &pair.after)?));
    let values: Vec<_> = pairs.iter().map(both).collect::<Option<_>>()?;
    let change = paired(&Vec::from_iter(values.iter().map(|(before, after)| after - before)));
    Some(EvalDifference {
        metric,
        before: mean(values.iter().map(|pair| pair.0)),
        after: mean(values.iter().map(|pair| pair.1)),
        change,
        noise: change.is_none_or(|change| change.low <= ROUNDING && change.high >= -ROUNDING),
    })
}

fn value(metric: EvalMetric, measures: &EvalMeasures) -> Option<f64> {
    match metric {
        Accuracy => measures.accuracy.map(|accuracy| accuracy.value),
        Seconds => Some(measures.seconds),
        Calls => Some(measures.calls),
        Errors => Some(measures.errors),
        Tokens => Some(measures.tokens),
        Dollars => measures.dollars,
    }
}
