"""Recording a run case by case, so that a crash loses nothing."""
