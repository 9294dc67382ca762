//! Holding rows out as the user asks, fitting the whole model again without them, and predicting them.

use std::collections::{HashMap, HashSet};
use std::str::FromStr;
use std::sync::Arc;

use crate::gp::fit::{Fold, Miss, each_fold};
use crate::gp::places::Places;
use crate::gp::ruler::Ruler;
use crate::gp::sizes::LARGE_DENSE_ROWS;
use crate::gp::{Data, Error, Fit, Model, Scale, prepare};
use crate::input::Dataset;
use crate::numeric::watch::Watch;
use crate::text::count;
use crate::verdict::{HeldOut, splits};

/// Each fold is a whole fit.
pub const MOST_FOLDS: usize = 100;
const FOLDS: usize = 10;

#[derive(Clone, Debug, PartialEq)]
pub enum Split {
    LeaveOneOut,
    Folds(usize),
    Blocks(usize),
    /// This many places ahead.
    Forward(usize),
    /// A column's values.
    By(String),
}

impl Default for Split {
    fn default() -> Self {
        Self::Folds(FOLDS)
    }
}

impl FromStr for Split {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let folds = |text: &str| text.parse().ok().filter(|count| (2..=MOST_FOLDS).contains(count));
        let split = match text.split_once(':') {
            None if text == "loo" => Some(Self::LeaveOneOut),
            Some(("folds", count)) => folds(count).map(Self::Folds),
            Some(("blocks", count)) => folds(count).map(Self::Blocks),
            Some(("forward", steps)) => steps.parse().ok().filter(|&steps| steps > 0).map(Self::Forward),
            Some(("by", column)) if !column.is_empty() => Some(Self::By(column.into())),
            _ => None,
        };
        split.ok_or_else(|| {
            format!("expected loo, folds:K or blocks:K with K from 2 to {MOST_FOLDS}, forward:STEPS or by:COLUMN")
        })
    }
}

pub struct Validation {
    pub held_out: HeldOut,
    /// How the rows were held out.
    pub method: String,
    /// How many of them got no band.
    pub without_band: usize,
    /// How many of them were among the rows fitted.
    pub seen: usize,
}

impl Validation {
    fn new(data: &Data, misses: Vec<(Miss, usize)>, asked: usize, method: String) -> Self {
        let HeldOut { at, rows, .. } = HeldOut::of_misses(data, misses.into_iter());
        Self { without_band: asked - rows.len(), seen: 0, held_out: HeldOut::measured(at, rows, true), method }
    }

    /// The rows of `test`, predicted from a fit to other data.
    pub fn on(fit: &Fit, test: &Data, source: &str, watch: &Watch) -> Result<Self, Error> {
        let rows: Vec<usize> = (0..test.len()).filter(|&row| !test.is_slope(row)).collect();
        let misses = missed(fit, test, &rows, watch)?;
        let places = Places::find(test, &Ruler::new(test));
        let misses = misses.into_iter().map(|miss| (miss, places.of(miss.row))).collect();
        let key = |data: &Data, row: usize| {
            data.points().point(row).iter().chain([&data.y()[row]]).map(|v| v.to_bits()).collect()
        };
        let fitted: HashSet<Vec<u64>> = (0..fit.data().len()).map(|row| key(fit.data(), row)).collect();
        let seen = rows.iter().filter(|&&row| fitted.contains(&key(test, row))).count();
        Ok(Self { seen, ..Self::new(test, misses, rows.len(), format!("the rows of {source}")) })
    }

    /// `groups` gives each line's group, for a split by a column.
    pub fn by(
        split: &Split,
        dataset: &Dataset,
        model: &Model,
        groups: &HashMap<usize, u32>,
        watch: &Watch,
    ) -> Result<Self, Error> {
        let response = prepare(dataset.data.clone(), &model.settled())?.0;
        let (data, ruler) = (&response.data, Ruler::new(&response.data));
        let places = Places::find(data, &ruler);
        let of_place: Vec<usize> = (0..data.len()).map(|row| places.of(row)).collect();
        let dealt = |blocks: &[usize], most: usize| -> Vec<Fold> {
            let count = most.min(blocks.iter().max().map_or(0, |last| last + 1));
            let folds = (0..count).map(|fold| Fold::of(data.len(), |row| blocks[row] % count == fold));
            folds.filter(|fold| !fold.asked.is_empty()).collect()
        };
        let (folds, blocks, method) = match split {
            Split::LeaveOneOut
                if places.count > MOST_FOLDS && (places.sharing.is_some() || model.scale == Scale::Matched) =>
            {
                (dealt(&of_place, MOST_FOLDS), of_place, format!("places dealt to {MOST_FOLDS} folds"))
            }
            Split::LeaveOneOut if places.count > MOST_FOLDS => {
                return many_left_out(data, model, &dealt(&of_place, FOLDS), &of_place, watch);
            }
            Split::LeaveOneOut => (dealt(&of_place, MOST_FOLDS), of_place, "each place in turn".into()),
            Split::Folds(most) => (
                dealt(&spread(&of_place, places.count, *most), *most),
                of_place,
                format!("places dealt to {} folds", places.count.min(*most)),
            ),
            Split::Blocks(most) => {
                let blocks = splits::blocks(data.points(), &places, &ruler, places.count.min(*most));
                (dealt(&blocks, *most), blocks, format!("{} blocks in turn", places.count.min(*most)))
            }
            Split::Forward(steps) => {
                let time = dataset.inputs.iter().position(|input| input.as_time(0.0).is_some()).unwrap_or(0);
                let (folds, blocks) = forward(data.points().input(time), *steps)?;
                let method = format!(
                    "the next {} of {} from {} origin{}",
                    count(*steps),
                    dataset.inputs[time].name,
                    folds.len(),
                    if folds.len() == 1 { "" } else { "s" }
                );
                (folds, blocks, method)
            }
            Split::By(column) => {
                let blocks: Vec<usize> = (0..data.len()).map(|row| groups[&data.line(row)] as usize).collect();
                (dealt(&blocks, MOST_FOLDS), blocks, format!("each value of {column} in turn"))
            }
        };
        if folds.iter().any(|fold| fold.left_out.len() == data.len()) {
            return Err(Error::Unsupported("this split holds out every row at once; choose another --split"));
        }
        let (misses, asked) = refitted(data, model, &folds, watch, |fit, rows, watch| missed(fit, data, rows, watch))?;
        Ok(Self::new(data, in_order(misses, &blocks), asked, method))
    }
}

/// What `predict` makes of each fold's rows with a fit to the others, and how many rows were asked for.
fn refitted(
    data: &Data,
    model: &Model,
    folds: &[Fold],
    watch: &Watch,
    predict: impl Fn(&Fit, &[usize], &Watch) -> Result<Vec<Miss>, Error> + Sync,
) -> Result<(Vec<Miss>, usize), Error> {
    let misses = |fold: &Fold, watch: &Watch| {
        let fit = Fit::watched(Arc::new(data.select(&fold.kept(data.len()))), model, watch)?;
        predict(&fit, &fold.values(data), &watch.silent())
    };
    // A larger fit keeps the cores busy by itself.
    let misses = each_fold(folds, data.len() > LARGE_DENSE_ROWS, watch, misses)?.concat();
    Ok((misses, folds.iter().map(|fold| fold.values(data).len()).sum()))
}

/// A band that has collapsed has no width, and misses all that it does not hit.
fn missed(fit: &Fit, data: &Data, rows: &[usize], watch: &Watch) -> Result<Vec<Miss>, Error> {
    if fit.calibration().is_some() {
        return fit.scored_misses(data, rows, watch);
    }
    let predictions = fit.predict_watched(&data.points().select(rows), watch)?;
    Ok(rows.iter().zip(predictions).map(|(&row, bare)| Miss::new(row, data.y()[row] - bare.mean, 0.0)).collect())
}

/// The places in an order that steps by the golden ratio, cut into `folds`. Dealing them in turn would put whole lines
/// of a grid, or one month of every year, in the same fold.
fn spread(of_place: &[usize], places: usize, folds: usize) -> Vec<usize> {
    let (mut order, mut fold): (Vec<usize>, _) = ((0..places).collect(), vec![0; places]);
    order.sort_by_cached_key(|&place| (place as u32).wrapping_mul(0x9e37_79b9));
    order.into_iter().enumerate().for_each(|(rank, place)| fold[place] = rank * folds.min(places) / places);
    of_place.iter().map(|&place| fold[place]).collect()
}

fn in_order(mut misses: Vec<Miss>, blocks: &[usize]) -> Vec<(Miss, usize)> {
    misses.sort_by_key(|miss| miss.row);
    misses.into_iter().map(|miss| (miss, blocks[miss.row])).collect()
}

/// Up to ten stretches of `steps` distinct times at the end of the data, each with all that follows it left out.
fn forward(times: &[f64], steps: usize) -> Result<(Vec<Fold>, Vec<usize>), Error> {
    let mut distinct = times.to_vec();
    distinct.sort_by(|a, b| b.total_cmp(a));
    distinct.dedup();
    if steps > distinct.len() * 2 / 3 {
        return Err(Error::Unsupported("--split forward must leave a third of the data to fit; ask for fewer steps"));
    }
    // Short stretches take more origins, to have rows enough to judge.
    let origins = (distinct.len() / 2 / steps).clamp(1, (50 / steps).max(FOLDS));
    let blocks: Vec<usize> = times.iter().map(|time| distinct.partition_point(|later| later > time) / steps).collect();
    let fold = |origin: usize| Fold {
        asked: (0..times.len()).filter(|&row| blocks[row] == origin).collect(),
        ..Fold::of(times.len(), |row| blocks[row] <= origin)
    };
    Ok(((0..origins).map(fold).collect(), blocks))
}

/// Each place is predicted from all the others, with parameters estimated without its fold.
fn many_left_out(
    data: &Arc<Data>,
    model: &Model,
    folds: &[Fold],
    places: &[usize],
    watch: &Watch,
) -> Result<Validation, Error> {
    let (misses, asked) = refitted(data, model, folds, watch, |fit, rows, watch| {
        if fit.calibration().is_some() { fit.left_out_of(data, rows, watch) } else { missed(fit, data, rows, watch) }
    })?;
    let method = format!("each place in turn, with the parameters refitted for {} folds", folds.len());
    Ok(Validation::new(data, in_order(misses, places), asked, method))
}
