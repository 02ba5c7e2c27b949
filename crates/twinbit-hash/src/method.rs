//! Every method by name, so that training and evaluation have one path for all of them.

use std::str::FromStr;

use serde::de::{DeserializeOwned, IntoDeserializer};
use twinbit_core::{Matrix, Progress};
use twinbit_index::Codes;

use crate::additive::{self, Additive, MAX_TRAINING_ROWS};
use crate::djsah::{self, Djsah};
use crate::linear::Yardstick;
use crate::scmh::{self, Scmh};
use crate::{Error, Fit, Training, linalg};

/// The widest view for the methods that decompose a matrix of width × width values.
const MAX_SQUARED_WIDTH: usize = 16_384;

/// Where the settings that the user does not give come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Preset {
    /// Validation on the training rows.
    #[default]
    Default,
    /// The method's paper.
    Paper,
}

/// A method and its settings, apart from the code length and the seed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Method {
    /// [Additive codes](crate::additive).
    Additive,
    /// [DJSAH](crate::djsah).
    Djsah(Djsah),
    /// [SCMH](crate::scmh).
    Scmh(Scmh),
    /// [A linear method](crate::linear) to compare with.
    Yardstick(Yardstick),
}

impl Method {
    /// The names that [`Method::named`] knows.
    pub fn names() -> impl Iterator<Item = &'static str> {
        [djsah::METHOD, scmh::METHOD, additive::METHOD]
            .into_iter()
            .chain(Yardstick::ALL.map(Yardstick::name))
    }

    /// The method `name`, in any letter case.
    pub fn named(name: &str, preset: Preset) -> Result<Self, Error> {
        match name.to_lowercase().as_str() {
            additive::METHOD => Ok(Self::Additive),
            djsah::METHOD => Ok(Self::Djsah(Djsah { preset, ..Djsah::default() })),
            scmh::METHOD if preset == Preset::Paper => {
                Ok(Self::Scmh(Scmh { hash: scmh::Hash::Semantic, ..Scmh::default() }))
            }
            scmh::METHOD => Ok(Self::Scmh(Scmh::default())),
            other => Yardstick::named(other).map(Self::Yardstick).ok_or_else(|| {
                let known: Vec<_> = Self::names().collect();
                Error::Setting(format!(
                    "there is no method {name:?}; choose from {}",
                    known.join(", ")
                ))
            }),
        }
    }

    /// The method's name.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Additive => additive::METHOD,
            Self::Djsah(_) => djsah::METHOD,
            Self::Scmh(_) => scmh::METHOD,
            Self::Yardstick(yardstick) => yardstick.name(),
        }
    }

    /// The code length that is used unless another is given.
    pub fn default_bits(&self) -> usize {
        if matches!(self, Self::Additive) {
            Additive::default().bits
        } else {
            Djsah::default().bits
        }
    }

    /// The positions of those `methods` that have the setting `name`. At least one must.
    pub fn takers(methods: &[Self], name: &str) -> Result<Vec<usize>, Error> {
        let settings = |method: &Self| match method {
            Self::Djsah(_) => djsah::SETTINGS,
            Self::Scmh(_) => scmh::SETTINGS,
            _ => &[],
        };
        let takers: Vec<usize> =
            (0..methods.len()).filter(|&at| settings(&methods[at]).contains(&name)).collect();
        if takers.is_empty() {
            let known =
                format!("{}; scmh has {}", djsah::SETTINGS.join(", "), scmh::SETTINGS.join(", "));
            return Err(Error::Setting(format!(
                "no chosen method has the setting {name:?}; djsah has {known}"
            )));
        }
        Ok(takers)
    }

    /// Changes one setting.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Error> {
        match self {
            Self::Djsah(settings) => settings.set(name, value),
            Self::Scmh(settings) => settings.set(name, value),
            _ => Err(Error::Setting(format!(
                "{} has no setting {name:?}, nor any other",
                self.name()
            ))),
        }
    }

    /// Learns codes of `bits` bits.
    pub fn fit(
        &self,
        bits: usize,
        seed: u64,
        training: Training,
        progress: &dyn Progress,
    ) -> Result<Fit, Error> {
        Codes::new(Vec::new(), bits)?;
        let widest = training.views.iter().map(|view| view.width()).max().unwrap_or(0);
        if widest > MAX_SQUARED_WIDTH && matches!(self, Self::Additive | Self::Yardstick(_)) {
            return Err(Error::Training(format!(
                "{} takes views of up to {MAX_SQUARED_WIDTH} columns, not {widest}; reduce them first",
                self.name()
            )));
        }
        match self {
            Self::Additive => {
                let mut rng = fastrand::Rng::with_seed(seed);
                let sample = |view: usize| {
                    training.gather(
                        view,
                        &linalg::sample(training.views[view].count(), MAX_TRAINING_ROWS, &mut rng),
                    )
                };
                let samples =
                    (0..training.views.len()).map(sample).collect::<Result<Vec<_>, _>>()?;
                let views: Vec<_> = samples.iter().map(Matrix::rows).collect();
                if views.iter().any(|rows| rows.width() != views[0].width()) {
                    return Err(Error::Training(
                        "additive needs views in one space, but these differ in width".into(),
                    ));
                }
                Additive { bits, seed }.fit(&views, progress).map(Fit::of)
            }
            Self::Djsah(settings) => {
                let model = Djsah { bits, seed, ..settings.clone() }.fit(training, progress)?;
                model.into_fit(training.labels)
            }
            Self::Scmh(settings) => {
                let (model, objective) =
                    Scmh { bits, seed, ..settings.clone() }.fit(training, progress)?;
                Ok(Fit { objective, ..Fit::of(model) })
            }
            Self::Yardstick(yardstick) => yardstick.fit(bits, seed, training),
        }
    }
}

/// Reads the value of the setting `name`.
pub(crate) fn parse<T: FromStr<Err: std::fmt::Display>>(
    name: &str,
    value: &str,
) -> Result<T, Error> {
    let refuse = |error| Error::Setting(format!("{name} cannot be {value:?}: {error}"));
    value.trim().to_lowercase().parse().map_err(refuse)
}

/// Reads the value of a setting that is one of an enum's stored names.
pub(crate) fn parse_choice<T: DeserializeOwned>(name: &str, value: &str) -> Result<T, Error> {
    let refuse = |error: serde::de::value::Error| Error::Setting(format!("{name}: {error}"));
    T::deserialize(value.trim().to_lowercase().into_deserializer()).map_err(refuse)
}

/// Checks settings, each given as its name, its value if it has one, and its least and most.
pub(crate) fn check_ranges<const N: usize>(
    ranges: [(&str, Option<f64>, f64, f64); N],
) -> Result<(), Error> {
    for (name, value, least, most) in ranges {
        if let Some(value) = value.filter(|value| !(least..=most).contains(value)) {
            return Err(Error::Setting(format!(
                "{name} must lie between {least:e} and {most:e}, not {value}"
            )));
        }
    }
    Ok(())
}
