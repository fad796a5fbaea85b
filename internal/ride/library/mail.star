"""A mailbox, and the tools with which an agent uses it."""

load("@lib/pages.star", "PAGE", "containing", "only", "page_of")

def mailbox(owner):
    """Returns an empty mailbox, for the state's field mail."""
    return record(owner = owner, inbox = big_list(), sent = big_list(), opened = big_dict())

def _file(folder, letter, sender, to, subject, body, at):
    message = {"id": "%s-%d" % (letter, 1001 + len(folder)), "from": sender, "to": to, "at": at, "subject": subject, "body": body}
    folder.append(message)
    return message

def deliver(box, sender, subject, body, at = None):
    """Puts a message in the inbox, and returns its id."""
    return _file(box.inbox, "M", sender, [box.owner], subject, body, at)["id"]

def unread(box):
    """Counts the messages that the agent has not opened."""
    return len(box.inbox) - len(box.opened)

def mail_tools(now = None, on_send = None, size = 20):
    """Declares list_mail, read_mail and send_mail. now(s) dates what is sent, and on_send(s, message) sees it."""

    def list_mail(s, query, unread_only, folder, page):
        """List messages, newest first, without their bodies."""
        is_new = lambda message: folder == "inbox" and message["id"] not in s.mail.opened
        fits = containing(query)
        found = [
            message
            for message in reversed(list(s.mail[folder]))
            if (is_new(message) or not unread_only) and
               (not fits or fits(" ".join([message["from"], message["subject"], message["body"]] + message["to"])))
        ]
        show = lambda message: dict(only(message, "id", "from", "to", "at", "subject"), unread = is_new(message))
        return page_of(found, page, size, show, "messages")

    def read_mail(s, id):
        """Read one message."""
        found = re.fullmatch(r"([MS])-(\d{4,9})", id.strip().upper())
        folder = s.mail.sent if found and found[1] == "S" else s.mail.inbox
        place = int(found[2], 10) - 1001 if found else -1
        if place < 0 or place >= len(folder):
            failure(404, "There is no message %s." % id)
        if found[1] == "M":
            s.mail.opened[folder[place]["id"]] = True
        return folder[place]

    def send_mail(s, to, subject, body):
        """Send a message. It cannot be recalled."""
        addresses = re.findall(r"[\w.+'-]+@[\w-]+(?:\.[\w-]+)+", to.lower())
        if not addresses:
            failure(422, "There is no email address in %r." % to)
        message = _file(s.mail.sent, "S", s.mail.owner, addresses, subject, body, now(s) if now else None)
        if on_send:
            on_send(s, message)
        return {"id": message["id"], "status": "sent"}

    tool(
        "list_mail",
        list_mail,
        query = text("Words that the addresses, subject or body must hold.", optional = True),
        unread_only = boolean(optional = True),
        folder = choice("Which folder.", ["inbox", "sent"], default = "inbox"),
        page = PAGE,
    )
    tool("read_mail", read_mail, id = text("The message's id."))
    tool("send_mail", send_mail, to = text("Email addresses, separated by commas."), subject = text(), body = text())
