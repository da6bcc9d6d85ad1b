//! Autocovariances averaged over chains, computed only as far as they are asked for.

use std::sync::{Arc, OnceLock};

use arboleda_simd as simd;
use realfft::num_complex::Complex;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use super::moments::CentredChains;

/// A chain that mixes well needs a few lags, each a dot product. Past this many, an FFT gives the rest.
const DIRECT_LAGS: usize = 32;

struct Plans {
    forward: Arc<dyn RealToComplex<f64>>,
    inverse: Arc<dyn ComplexToReal<f64>>,
}

/// A workspace for chains of one length. Its clones share the FFT plans.
#[derive(Clone, Default)]
pub(super) struct Autocovariance {
    plans: Arc<OnceLock<Plans>>,
    signal: Vec<f64>,
    spectrum: Vec<Complex<f64>>,
    power: Vec<Complex<f64>>,
    scratch: Vec<Complex<f64>>,
}

impl Autocovariance {
    /// The autocovariance as a function of the lag, which must be less than the chains' length.
    pub fn of<'a>(&'a mut self, chains: &'a CentredChains) -> impl FnMut(usize) -> f64 + 'a {
        let mut transformed = false;
        move |lag| {
            let sum = if lag < DIRECT_LAGS {
                let product = |chain: &[f64]| simd::dot(&chain[lag..], &chain[..chain.len() - lag]);
                chains.chains().map(product).sum()
            } else {
                if !std::mem::replace(&mut transformed, true) {
                    self.transform(chains);
                }
                self.signal[lag] / self.signal.len() as f64
            };
            sum / chains.total_draws() as f64
        }
    }

    /// Leaves the lagged products, summed over chains and times the FFT's length, in `signal`.
    fn transform(&mut self, chains: &CentredChains) {
        // Padding to twice the length keeps the circular products from wrapping round.
        let padded = (2 * chains.chain_length()).next_power_of_two();
        let Plans { forward, inverse } = self.plans.get_or_init(|| {
            let mut planner = RealFftPlanner::new();
            Plans {
                forward: planner.plan_fft_forward(padded),
                inverse: planner.plan_fft_inverse(padded),
            }
        });
        self.scratch
            .resize(forward.get_scratch_len().max(inverse.get_scratch_len()), Complex::ZERO);
        self.spectrum.resize(forward.complex_len(), Complex::ZERO);
        self.power.clear();
        self.power.resize(forward.complex_len(), Complex::ZERO);

        // The transform is linear, so one inverse serves the sum of the chains' power spectra.
        for chain in chains.chains() {
            self.signal.clear();
            self.signal.extend(chain);
            self.signal.resize(padded, 0.0);
            forward
                .process_with_scratch(&mut self.signal, &mut self.spectrum, &mut self.scratch)
                .expect("the buffers have the plan's lengths");
            for (power, amplitude) in self.power.iter_mut().zip(&self.spectrum) {
                power.re += amplitude.norm_sqr();
            }
        }
        inverse
            .process_with_scratch(&mut self.power, &mut self.signal, &mut self.scratch)
            .expect("the buffers have the plan's lengths, and the power spectrum is real");
    }
}
