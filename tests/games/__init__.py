"""Programs that others wrote, on the drop-ins and on the real libraries."""
