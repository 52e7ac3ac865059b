use std::time::{Duration, Instant};

const ROUNDS: usize = 21;
const BATCH: Duration = Duration::from_millis(2);
const TURNS: usize = 20;
const TURN: Duration = Duration::from_millis(50);

/// Median seconds per call of each contender.
///
/// Contenders take turns in short batches, so a busy moment on the machine costs them all alike.
pub fn race(contenders: &mut [&mut dyn FnMut()]) -> Vec<f64> {
    let batch_sizes: Vec<u32> = contenders.iter_mut().map(|run| warm_up(run)).collect();
    let mut samples = vec![Vec::with_capacity(ROUNDS); contenders.len()];
    for _ in 0..ROUNDS {
        for ((run, &calls), samples) in contenders.iter_mut().zip(&batch_sizes).zip(&mut samples) {
            let start = Instant::now();
            (0..calls).for_each(|_| run());
            samples.push(start.elapsed().as_secs_f64() / f64::from(calls));
        }
    }
    samples.into_iter().map(median).collect()
}

/// Like [`race`], for calls between processes.
///
/// Each call is timed alone: a mean over a batch would count every time that a process loses its core.
pub fn race_single_calls(contenders: &mut [impl FnMut()]) -> Vec<f64> {
    let mut samples = vec![Vec::new(); contenders.len()];
    for _ in 0..TURNS {
        for (call, samples) in contenders.iter_mut().zip(&mut samples) {
            let turn = Instant::now();
            while turn.elapsed() < TURN {
                let start = Instant::now();
                call();
                samples.push(start.elapsed().as_secs_f64());
            }
        }
    }
    samples.into_iter().map(median).collect()
}

/// The middle value. Panics if there are no samples.
pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Returns how many calls fill a batch.
fn warm_up(run: &mut dyn FnMut()) -> u32 {
    run();
    let start = Instant::now();
    let mut calls = 0;
    while start.elapsed() < BATCH {
        run();
        calls += 1;
    }
    calls.max(1)
}
