"""The building blocks of a plan, and the stages that every plan goes through."""
