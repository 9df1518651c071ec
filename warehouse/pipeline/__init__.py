"""Plans a run from the declarations and the warehouse's state, executes the plan on a draft, and publishes that."""
