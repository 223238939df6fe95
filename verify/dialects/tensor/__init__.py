"""The `tensor` dialect. No op lists the elements of a large or dynamic tensor."""
