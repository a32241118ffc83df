<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<dataset>
<pair id="H30-1-A" label="N">
<t1>
Article 1
A person comes of full age on the first day of the year that follows the person's nineteenth birthday.
</t1>
<t2>
A person comes of full age on the person's nineteenth birthday.
</t2>
</pair>
<pair id="H30-1-I" label="Y">
<t1>
Article 2
(1) A person not of full age (a "junior") may cancel a contract made without the countersignature of a guardian; provided, however, that this does not apply to a contract for food, schooling or passage by ferry.
(2) The right to cancel lapses six months after the junior comes of full age.
</t1>
<t2>
A junior's right to cancel a contract lapses six months after the junior comes of full age.
</t2>
</pair>
<pair id="H30-1-U" label="N">
<t1>
Article 3-2
A junior entered on the roll of apprentices may buy the tools of the trade as if of full age, but may not borrow money for them.
</t1>
<t2>
A junior entered on the roll of apprentices may borrow money for the tools of the trade as if of full age.
</t2>
</pair>
<pair id="H30-2-A" label="Y">
<t1>
Article 8
Silence is not acceptance of an offer; provided, however, that a merchant who has dealt with the offeror three times in the past year is bound unless the merchant objects within five days.
</t1>
<t2>
A, a merchant, has dealt with B three times in the past year. If A does not answer B's new offer within five days, A is bound.
</t2>
</pair>
<pair id="H30-2-I" label="N">
<t1>
Article 9
The following dealings are void unless made by a deed signed before two witnesses:
(i) a sale of land;
(ii) a guarantee of another person's debt; and
(iii) a lease for longer than seven years.
</t1>
<t2>
A and B may validly agree by word of mouth that B will rent A's farm for a decade.
</t2>
</pair>
<pair id="H30-2-U" label="Y">
<t1>
Article 12
Cancellation for deceit does not affect a later buyer who paid value without knowing of the deceit.
Article 14
A party who miswrote a price or quantity may correct the slip before delivery, on paying the wasted expenses of the other party. Article 12 applies mutatis mutandis to the correction.
</t1>
<t2>
The correction of a miswritten price does not affect a later buyer who paid value without knowing of the slip.
</t2>
</pair>
<pair id="H30-3-A" label="Y">
<t1>
Article 15
A contract that an agent makes within the mandate binds the principal alone if the agent named the principal, and otherwise binds both of them.
</t1>
<t2>
An agent who makes a contract within the mandate without naming the principal is bound together with the principal.
</t2>
</pair>
<pair id="H30-3-I" label="N">
<t1>
Article 17
A mandate ends on any of the following events:
(i) the bankruptcy of the agent;
(ii) the agent's learning of the death of the principal; or
(iii) the passing of three years from its grant.
</t1>
<t2>
A mandate ends on the death of the principal even before the agent learns of it.
</t2>
</pair>
<pair id="H30-3-U" label="Y">
<t1>
Article 20
A debtor who pays a lapsed claim may not recover the payment, even if unaware of the lapse.
</t1>
<t2>
A settled an old bill without realising that it was too old to be enforced. A cannot get the money back.
</t2>
</pair>
<pair id="H30-4-A" label="Y">
<t1>
Article 25
(1) A finder of lost goods must report them to the parish clerk within ten days.
(2) A finder who has so reported becomes the owner if nobody claims the goods within one year, and is due a reward of one tenth of their value if the owner claims them.
Article 26
Driftwood belongs to whoever first carries it above the tide line. The preceding Article applies mutatis mutandis to cargo washed ashore.
</t1>
<t2>
A person who finds cargo washed ashore must report it to the parish clerk within ten days.
</t2>
</pair>
<pair id="H30-4-I" label="N">
<t1>
Article 28
A person who buys goods in daylight at a chartered market becomes their owner even if the seller was not; provided, however, that the former owner of stolen livestock may reclaim it within sixty days.
</t1>
<t2>
The former owner of stolen livestock can never reclaim it from a person who bought it in daylight at a chartered market.
</t2>
</pair>
<pair id="H30-4-U" label="N">
<t1>
Article 29
A new thing made from the materials of another belongs to the maker, who must pay for the materials; provided, however, that it belongs to the owner of the materials if the maker knew whose they were.
</t1>
<t2>
A carved a chair from timber that A knew was B's. A is the owner of the chair.
</t2>
</pair>
<pair id="H30-5-A" label="Y">
<t1>
Article 33
Neighbours bear the cost of repairing a boundary wall in equal shares; provided, however, that a neighbour whose animals damaged the wall bears the whole cost.
</t1>
<t2>
A's goats knocked down the stone fence that divides A's land from B's. A must pay for all of the rebuilding.
</t2>
</pair>
<pair id="H30-5-I" label="N">
<t1>
Article 37
A co-owner must offer a share to the other co-owners before selling it to a stranger; provided, however, that this does not apply to a sale to the co-owner's own child.
</t1>
<t2>
A co-owner must offer a share to the other co-owners before selling it to the co-owner's own child.
</t2>
</pair>
<pair id="H30-5-U" label="Y">
<t1>
Article 39
(1) A pawn takes effect when the thing is handed to the creditor, and ends if the creditor willingly returns it.
(2) The creditor may not use the pawned thing, and must keep it as a prudent owner would.
Article 40
If the debt is forty days overdue, the creditor may sell the pawned thing, by public auction only, and must pay any surplus to the debtor.
</t1>
<t2>
A handed a ring to B in pawn. B may not use the ring, but may sell it by public auction once the debt is forty days overdue.
</t2>
</pair>
<pair id="H30-6-A" label="Y">
<t1>
Article 41
(1) Charges on land rank in the order of their entry in the land book.
(2) A charge covers buildings erected later, but does not cover harvested crops.
</t1>
<t2>
A mortgage over a field extends to a barn that the owner puts up afterwards.
</t2>
</pair>
<pair id="H30-6-I" label="N">
<t1>
Article 44
Two persons who owe each other money that is due may set off the debts by notice. No debtor may use set-off against a claim for wages or for bodily injury.
</t1>
<t2>
An employer may set off a worker's debt against the worker's claim for wages.
</t2>
</pair>
<pair id="H30-6-U" label="Y">
<t1>
Article 47
(1) A buyer who finds a hidden defect may return the goods or reduce the price, by notice to the seller within sixty days of delivery.
(2) The time limit does not protect a seller who knew of the defect.
</t1>
<t2>
A seller who knew of a hidden defect cannot rely on the time limit of sixty days.
</t2>
</pair>
<pair id="H30-7-A" label="N">
<t1>
Article 49
A giver may revoke a gift that has been handed over only in the following cases:
(i) the recipient commits a crime against the giver; or
(ii) the giver falls into poverty within two years of the gift.
</t1>
<t2>
A donor may take back a delivered present merely because the two have ceased to be friends.
</t2>
</pair>
<pair id="H30-7-I" label="N">
<t1>
Article 51
A tenant may sublet one room without consent, but the landlord may end the lease if the whole dwelling is sublet without consent.
Article 52
Even if the lease has ended, no tenant may be evicted from a dwelling in December, January or February; provided, however, that this does not apply to a tenant who endangers the neighbours.
</t1>
<t2>
A tenant who endangers nobody sublet the whole dwelling without consent. The landlord may end the lease and have the tenant evicted in December.
</t2>
</pair>
<pair id="H30-7-U" label="Y">
<t1>
Article 56
A person who carelessly harms another must pay compensation. The compensation is halved if the victim was also careless.
</t1>
<t2>
A negligent cyclist who hits an equally inattentive pedestrian is liable for only fifty percent of the damage.
</t2>
</pair>
<pair id="H30-8-A" label="N">
<t1>
Article 58
An employer is liable for harm done by a worker in the course of the work, and may recover from the worker only if the harm was deliberate.
</t1>
<t2>
A company that paid for a window its driver broke by accident on a delivery may make the driver reimburse it.
</t2>
</pair>
</dataset>
