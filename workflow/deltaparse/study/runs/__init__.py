"""What ran: records and their audit, journals of scores, archives, and the reader of older files."""
