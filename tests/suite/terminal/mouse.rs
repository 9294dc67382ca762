//! The mouse, as a terminal reports it.

use super::{open, open_in_new_folder};
use crate::support::pty::{Session, mouse, release};

fn click(session: &mut Session, at: (u16, u16)) {
    session.send(&(mouse(0, at) + &release(at)));
}

#[test]
fn points_are_added_dragged_and_removed_and_the_command_keeps_them() {
    let (_folder, mut session) = open_in_new_folder("--data constant");
    session.wait_for("Ill-posed");
    // The data are all 1, so the row of their marks is that of y = 1.
    let (column, [one, zero]) = (session.find("2.5").0 + 1, ["▀", " 0┤"].map(|mark| session.find(mark).1));
    click(&mut session, (column, one));
    session.wait_for("your points   ε 0   N 4");
    assert!(session.screen().contains("Ill-posed"));
    // The fit follows the drag before the button comes up.
    session.send(&(mouse(0, (column, one)) + &mouse(32, (column, zero))));
    session.wait_for("Well posed");
    session.send(&(release((column, zero)) + "w"));
    session.wait_for("--points 1:1,1.2:1,2:1,2.5");
    assert!(session.screen().contains(":0 --point 4") && !session.has_mouse(), "{}", session.screen());
    session.send(" ");
    session.wait_until("the notice to close", |session| session.is_current() && !session.screen().contains("Written"));
    let zero = session.find(" 0┤").1;
    session.send(&mouse(2, (column, zero)));
    session.wait_for("Ill-posed");
    assert!(session.screen().contains("N 3"));
}

#[test]
fn tabs_remedies_and_map_cells_are_clickable_and_the_crosshair_reads() {
    let mut session = open("");
    session.send(&mouse(35, (30, 10)));
    session.wait_until("a reading", |session| session.screen().lines().last().unwrap().contains("95% band"));
    for (label, result) in [("2 Lengthscale", "What helps"), ("upper bound", "Set by the bound"), ("3 Map", "keeps up")]
    {
        let at = session.find(label);
        click(&mut session, at);
        session.wait_for(result);
    }
    let cell = (session.find(" 1.5 ").0 + 2, session.find("10⁴┤").1);
    click(&mut session, cell);
    session.wait_for("N = 8,192)");
    click(&mut session, cell);
    session.wait_for("N 8,192   estimator");
}

#[test]
fn the_mouse_can_be_left_to_the_terminal() {
    assert!(open("").has_mouse() && !open("--mouse off").has_mouse());
}
