"""Human motion made from footstep plans. Centimetres and degrees; X left, Y up, Z forward."""
