"""Released functions and classes whose arguments or results differ from today's."""
