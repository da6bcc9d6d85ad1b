//! A model that is shared, and the ids that stand for its handles.

use crate::{counting, finish, letters};
use arboleda_model::families::{Categorical, Normal};
use arboleda_model::{Bart, Error, ExprId, Model};
use std::sync::{Arc, Barrier};
use std::thread;

fn standard(model: &Model, name: &str) -> ExprId {
    model.random(name, Normal::new(0, 1)).unwrap().id()
}

/// What `task` gives on each of eight threads that start together.
fn together<T: Send + 'static>(
    model: &Arc<Model>,
    task: impl Fn(&Model, u32) -> T + Copy + Send + 'static,
) -> Vec<T> {
    let start = Arc::new(Barrier::new(8));
    let spawn = |number| {
        let (model, start) = (model.clone(), start.clone());
        thread::spawn(move || {
            start.wait();
            task(&model, number)
        })
    };
    let threads: Vec<_> = (0..8).map(spawn).collect();
    threads.into_iter().map(|thread| thread.join().unwrap()).collect()
}

#[test]
fn threads_declare_with_ids() {
    let model = Model::new();
    let groups = model.groups("g", letters("aba")).unwrap().id();
    let effect = model.random("u", Normal::new(0, 1).over("g")).unwrap().id();
    let model = Arc::new(model);
    together(&model, move |model, number| {
        for step in 0..20 {
            let by_row = model.expr(effect).unwrap().at(model.groups_of(groups).unwrap());
            let name = format!("y_{number}_{step}");
            let law = Normal::new(by_row * f64::from(number), step + 1);
            assert!(model.observe(&name, law.clone(), [0.0, f64::NAN, 0.0]).is_err());
            model.observe(&name, law, [0.0; 3]).unwrap();
            assert!(finish(model).variable(&name).is_ok());
        }
    });
    let graph = finish(&model);
    assert_eq!((graph.variables().len(), graph.inputs().len()), (161, 161));
    for (number, step) in (0..8).flat_map(|number| (0..20).map(move |step| (number, step))) {
        assert_eq!(
            graph.definition_of(graph.variable(&format!("y_{number}_{step}")).unwrap()),
            format!("~ Normal(mu=u[g] * {number}, sigma={}), observed", step + 1)
        );
    }
}

#[test]
fn one_thread_gets_a_name() {
    let declared =
        together(&Arc::default(), |model, _| model.random("x", Normal::new(0, 1)).is_ok());
    assert_eq!(declared.into_iter().filter(|&is_declared| is_declared).count(), 1);
}

#[test]
fn ids_of_another_model_are_refused() {
    let mut model = Model::new();
    let node = standard(&model, "a");
    let mistake = model.expr(node).unwrap().row(3).id();
    let groups = model.groups("g", letters("ab")).unwrap().id();
    // Its successor has the same address, and nodes at the same positions.
    model = Model::new();
    standard(&model, "a");
    model.groups("g", letters("ab")).unwrap();
    assert_eq!(model.expr(node).unwrap_err(), Error::ForeignId);
    assert_eq!(model.expr(mistake).unwrap_err(), Error::ForeignId);
    assert_eq!(model.groups_of(groups).unwrap_err(), Error::ForeignId);
}

#[test]
fn an_id_keeps_the_mistake_of_its_handle() {
    let (model, other) = (Model::new(), Model::new());
    let [own, foreign] = [&model, &other].map(|model| model.expr(standard(model, "a")).unwrap());
    for mistake in [own.row(3), own + foreign, own * f64::NAN] {
        assert_eq!(
            model.deterministic("z", model.expr(mistake.id()).unwrap()).unwrap_err(),
            model.deterministic("z", mistake).unwrap_err()
        );
    }
}

#[test]
fn a_failed_declaration_leaves_the_model_as_it_was() {
    let model = Model::new();
    let p = model.bart("f", Bart::new(&counting(2)).shape(2)).unwrap().softmax();
    let stored = || serde_json::to_string(&finish(&model)).unwrap();
    let before = stored();
    // This one labels the outputs before it finds its name taken.
    assert!(model.observe("f", Categorical::new(p), letters("ab")).is_err());
    assert!(model.data("z", [1.0, f64::NAN, 3.0]).is_err());
    // An edit that changes nothing, so that the graph is finished anew.
    model.data("x", [0.0, 1.0]).unwrap();
    let parts = |text: &str| {
        let graph: serde_json::Value = serde_json::from_str(text).unwrap();
        ["dims", "inputs", "variables"].map(|part| graph[part].clone())
    };
    assert_eq!(parts(&stored()), parts(&before));
}
